// RNN, GRU and LSTM, unrolled. One product takes the inputs of all the steps at once.
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

/// The hidden state, and then an LSTM's cell. Each is [batch, hidden].
using RecurrentState = Terms;

/// One direction of a layer. Its weights have a block of rows for each gate.
class RecurrentCell {
 public:
  enum Input : std::uint8_t {
    Steps,
    Weights,
    Recurrence,
    Bias,
    Lengths,
    FirstState,
    Peepholes = 7
  };

  RecurrentCell(const NodeContext& context, Count direction, const Words& usual_activations)
      : m_context(context),
        m_direction(direction),
        m_hidden(sizes_between(context.input(Recurrence), {2, 3}).front()),
        m_recurrence(own(Recurrence)),
        m_activations(usual_activations.begin(), usual_activations.end()) {
    refuse_if(context.attribute("activation_alpha") != nullptr ||
                  context.attribute("activation_beta") != nullptr,
              "an activation with a parameter");
    if (const Attribute* given = context.attribute("activations")) {
      const Count count = std::ssize(m_activations);
      require_valid(std::ssize(given->texts) >= (direction + 1) * count,
                    "it names too few activations");
      std::copy_n(given->texts.begin() + direction * count, count, m_activations.begin());
    }
  }

  /// The inputs' contribution to all the gates at all the steps, with every bias that can be added
  /// in advance.
  Term from_inputs(Term steps) const {
    Term bias = nullptr;
    if (m_context.optional_input(Bias) != nullptr) {
      bias = m_context.flag("linear_before_reset")
                 ? bias_half(0)
                 : m_context.op("add", {bias_half(0), bias_half(1)});
    }
    return linear(steps, own(Weights), bias);
  }

  RecurrentState simple_step(Term inputs, const RecurrentState& state) const {
    return {activated(0, sum(inputs, linear(state.front(), m_recurrence)))};
  }

  RecurrentState gru_step(Term inputs, const RecurrentState& state) const {
    enum Gate : std::uint8_t { Update, Reset, Candidate, Gates };
    Writer& writer = m_context.writer;
    Term hidden = state.front();
    const bool resets_last = m_context.flag("linear_before_reset");
    Term fed_back =
        resets_last
            ? linear(hidden, m_recurrence,
                     m_context.optional_input(Bias) != nullptr ? bias_half(1) : nullptr)
            : linear(hidden, part_between(writer, m_recurrence, 0, rows_of({Update, Candidate})));
    Term fed_back_gates = gates(fed_back, {Update, Candidate});
    Term both = activated(0, sum(gates(inputs, {Update, Candidate}), fed_back_gates));
    Term recurrent = resets_last
                         ? gate(fed_back, Candidate)
                         : part_between(writer, m_recurrence, 0, rows_of({Candidate, Gates}));
    Term reset = gate(both, Reset);
    Term kept = resets_last ? times(reset, recurrent) : linear(times(reset, hidden), recurrent);
    Term candidate = activated(1, sum(gate(inputs, Candidate), kept));
    Term update = gate(both, Update);
    return {sum(candidate, times(m_context.op("sub", {hidden, candidate}), update))};
  }

  RecurrentState lstm_step(Term inputs, const RecurrentState& state) const {
    enum Gate : std::uint8_t { In, Out, Forget, Candidate };
    Term all = sum(inputs, linear(state.front(), m_recurrence));
    // Without peepholes, one op opens all three gates.
    Term open = m_context.optional_input(Peepholes) == nullptr
                    ? activated(0, gates(all, {In, Candidate}))
                    : nullptr;
    const auto opened = [&](Gate which, Term cell) {
      if (open != nullptr) {
        return gate(open, which);
      }
      Term peephole = times(cell, gate(own(Peepholes), which));
      return activated(0, sum(gate(all, which), peephole));
    };
    Term in = opened(In, state.back());
    Term forget = m_context.flag("input_forget")
                      ? m_context.op("sub", {m_context.scalar(1, in), in})
                      : opened(Forget, state.back());
    Term written = times(in, activated(1, gate(all, Candidate)));
    Term cell = sum(times(state.back(), forget), written);
    Term out = opened(Out, cell);
    return {times(m_context.apply(m_activations.back(), {cell}), out), cell};
  }

 private:
  /// This direction's part of an input.
  Term own(Input input) const {
    return slice_at(m_context.writer, m_context.input(input), 0, m_direction);
  }
  /// One half of the bias: 0 is that of the inputs, and 1 that of the recurrence.
  Term bias_half(Count half) const {
    return slice_at(m_context.writer, m_context.writer.reshape(own(Bias), {2, -1}), 0, half);
  }

  Interval rows_of(Interval some) const { return {some.begin * m_hidden, some.end * m_hidden}; }
  Term gates(Term all, Interval some) const {
    return part_between(m_context.writer, all, all->rank() - 1, rows_of(some));
  }
  Term gate(Term all, Count which) const { return gates(all, {which, which + 1}); }

  Term sum(Term a, Term b) const { return m_context.op("add", {a, b}); }
  Term times(Term a, Term b) const { return m_context.op("mul", {a, b}); }
  Term linear(Term x, Term weights, Term bias = nullptr) const {
    Term result = m_context.op("matmul", {x, weights}, {{"transpose_b", true}});
    return bias == nullptr ? result : sum(result, bias);
  }

  Term activated(std::size_t which, Term x) const {
    if (const double bound = m_context.real("clip", 0); bound > 0) {
      x = m_context.op("clip", {x}, {{"min", -bound}, {"max", bound}});
    }
    return m_context.apply(m_activations[which], {x});
  }

  const NodeContext& m_context;
  Count m_direction;
  Count m_hidden;
  Term m_recurrence;
  std::vector<std::string> m_activations;
};

struct RecurrentKind {
  RecurrentState (RecurrentCell::*step)(Term, const RecurrentState&) const = nullptr;
  Words activations;
  std::size_t states = 1;
};

/// Swaps the first two axes if the node's `layout` puts the batch before the steps and the
/// directions.
Term swapped_by_layout(const NodeContext& context, Term term) {
  require_valid(term->rank() == 3, fmt::format("'{}' does not have three axes", term->name));
  return context.flag("layout") ? permuted(context.writer, term, {1, 0, 2}) : term;
}

RecurrentState first_state(const NodeContext& context, const RecurrentKind& kind, Count direction,
                           const Value* steps) {
  const TensorType type{{steps->shape()[1], context.input(RecurrentCell::Recurrence)->shape()[2]},
                        steps->type.element};
  RecurrentState state;
  for (std::size_t i = 0; i < kind.states; ++i) {
    Term given = context.optional_input(RecurrentCell::FirstState + i);
    state.push_back(given == nullptr ? context.writer.filled(type, 0)
                                     : slice_at(context.writer, swapped_by_layout(context, given),
                                                0, direction));
  }
  return state;
}

/// Unrolls one direction. Returns the hidden states of all the steps, and then the last state. Past
/// its own length, a sequence keeps its state and gives zeros.
Terms unrolled(const NodeContext& context, const RecurrentKind& kind, Count direction,
               bool is_reversed) {
  Writer& writer = context.writer;
  const RecurrentCell cell(context, direction, kind.activations);
  Term steps = swapped_by_layout(context, context.input(RecurrentCell::Steps));
  Term inputs = cell.from_inputs(steps);
  RecurrentState state = first_state(context, kind, direction, steps);
  std::vector<Count> order = counting({0, steps->shape().front()});
  if (is_reversed) {
    std::ranges::reverse(order);
  }
  Terms outputs(order.size());
  for (const Count step : order) {
    RecurrentState next = (cell.*kind.step)(slice_at(writer, inputs, 0, step), state);
    outputs[step] = next.front();
    if (Term lengths = context.optional_input(RecurrentCell::Lengths)) {
      Term is_running = context.op("less", {context.scalar(static_cast<double>(step), lengths),
                                            along(writer, lengths, 0, 2)});
      outputs[step] = context.op("where", {is_running, next.front(), context.scalar(0, steps)});
      for (std::size_t i = 0; i < next.size(); ++i) {
        next[i] = context.op("where", {is_running, next[i], state[i]});
      }
    }
    state = std::move(next);
  }
  state.insert(state.begin(), stacked(writer, outputs, 0));
  return state;
}

Rule recurrent(const RecurrentKind& kind) {
  return [kind](const NodeContext& context) {
    Writer& writer = context.writer;
    const std::string way = context.choice("direction", {"forward", "reverse", "bidirectional"});
    std::vector<Terms> directions{unrolled(context, kind, 0, way == "reverse")};
    if (way == "bidirectional") {
      directions.push_back(unrolled(context, kind, 1, true));
    }
    const auto of_all_directions = [&](std::size_t output, Count axis) {
      Terms parts;
      for (const Terms& direction : directions) {
        parts.push_back(direction[output]);
      }
      return stacked(writer, parts, axis);
    };
    Term hidden = of_all_directions(0, 1);
    Terms outputs{context.flag("layout") ? permuted(writer, hidden, {2, 0, 1, 3}) : hidden};
    while (outputs.size() <= kind.states) {
      outputs.push_back(swapped_by_layout(context, of_all_directions(outputs.size(), 0)));
    }
    return outputs;
  };
}

}  // namespace

Rules recurrent_rules() {
  return {{"GRU", recurrent({&RecurrentCell::gru_step, {"Sigmoid", "Tanh"}})},
          {"LSTM", recurrent({&RecurrentCell::lstm_step, {"Sigmoid", "Tanh", "Tanh"}, 2})},
          {"RNN", recurrent({&RecurrentCell::simple_step, {"Tanh"}})}};
}

}  // namespace tilesim::input::onnx
