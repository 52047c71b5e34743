#include "models/compiler/layout/neighbours.hpp"

#include "models/compiler/ops/cross_entropy.hpp"
#include "models/compiler/ops/dropout.hpp"
#include "models/compiler/ops/matmul.hpp"
#include "models/compiler/ops/normalise_gradients.hpp"
#include "models/compiler/ops/pointwise.hpp"
#include "models/compiler/ops/views.hpp"
#include "models/compiler/ops/window_gradient.hpp"
#include "models/compiler/ops/with_casts.hpp"

namespace tilesim::compiler {
namespace {

/// The most ops that one walk visits, so that the whole search stays linear in the ops.
constexpr Count most_visits = 24;
constexpr Count whole_percent = 100;
/// The axis of an image, and of its weights, that a window sums along.
constexpr Count channels_of_a_window = 1;
/// Copying lone halves takes 5.1 clocks a byte, and so about six times as long as a transposition,
/// which is two copies at 0.44.
constexpr Count percent_for_lone_halves = 6 * whole_percent;

bool slides_a_window(const Op& op) {
  return operation_as<Window>(op.operation) != nullptr ||
         operation_as<WindowGradient>(op.operation) != nullptr;
}

/// The number of passes that an op makes over its first input, if its result keeps that input's
/// layout. 0 for any other op.
Count passes_of(const Op& op) {
  constexpr Count passes_of_a_norm = 6;
  constexpr Count passes_of_a_softmax_gradient = 4;
  constexpr Count passes_of_a_norm_gradient = 13;
  if (operation_as<Softmax>(op.operation) != nullptr ||
      operation_as<Norm>(op.operation) != nullptr ||
      operation_as<CrossEntropy>(op.operation) != nullptr) {
    return passes_of_a_norm;
  }
  if (operation_as<SoftmaxGradient>(op.operation) != nullptr) {
    return passes_of_a_softmax_gradient;
  }
  if (operation_as<NormGradient>(op.operation) != nullptr) {
    return passes_of_a_norm_gradient;
  }
  const bool is_one_pass = operation_as<Pointwise>(op.operation) != nullptr ||
                           operation_as<CrossEntropyGradient>(op.operation) != nullptr ||
                           (operation_as<Dropout>(op.operation) != nullptr && !op.is_view);
  return is_one_pass ? 1 : 0;
}

/// The axis of an input that a product or a window needs to be the fastest.
std::optional<Count> wanted_axis(const Op& op, std::size_t input, Count rank) {
  if (const auto* matmul = operation_as<Matmul>(op.operation)) {
    const MatmulAttributes& attributes = matmul->attributes();
    const bool is_last = input == 0 ? !attributes.transpose_a : attributes.transpose_b;
    return std::max<Count>(rank - (is_last ? 1 : 2), 0);
  }
  return slides_a_window(op) ? std::optional(channels_of_a_window) : std::nullopt;
}

/// The axis of an op's result that runs along an axis of its input.
Count axis_after(const Op& op, const Shape& input, const Shape& result, Count axis) {
  const auto* view = operation_as<View>(op.operation);
  if (view != nullptr) {
    if (const auto* transpose = std::get_if<TransposeAttributes>(&view->attributes())) {
      return std::ranges::find(transpose->permutation, axis) - transpose->permutation.begin();
    }
    if (std::holds_alternative<ReshapeAttributes>(view->attributes())) {
      const Count stride = row_major_strides(input)[axis];
      const std::vector<Count> strides = row_major_strides(result);
      return std::ranges::find_if(strides, [&](Count other) { return other <= stride; }) -
             strides.begin();
    }
  }
  return axis + std::ssize(result) - std::ssize(input);
}

/// Follows a result to the products and windows that read it.
class ReaderWalk {
 public:
  ReaderWalk(const Graph& graph, const std::vector<std::vector<OpId>>& readers, ValueId start,
             Count axis)
      : m_graph(graph),
        m_readers(readers),
        m_elements(std::max<Count>(graph[start].type.elements(), 1)),
        m_length(graph[start].type.shape[axis]) {
    visit(start, axis, 0);
  }

  bool meets_softmax() const { return m_meets_softmax; }
  Count passes() const { return m_passes; }
  Count percent_transposed() const { return std::min(m_percent_transposed, m_highest_percent); }

 private:
  /// The cost to a reader of each element, as a percentage of a transposition.
  Count percent_to_read(const Shape& shape, Count fastest, Count wanted) const {
    // Cutting the fastest axis into odd lengths, such as 197 tokens, misaligns all but the first.
    if (fastest < std::ssize(shape) && shape[fastest] > 1 && shape[fastest] < m_length &&
        shape[fastest] % lanes_of(ElementType::Half) != 0) {
      return percent_for_lone_halves;
    }
    return wanted != fastest && wanted < std::ssize(shape) && shape[wanted] > 1 ? whole_percent : 0;
  }

  void visit(ValueId value, Count axis, Count passes) {
    const Shape& shape = m_graph[value].type.shape;
    m_passes = std::max(m_passes, passes);
    for (const OpId id : m_readers[index(value)]) {
      const Op& op = m_graph[id];
      const auto input =
          static_cast<std::size_t>(std::ranges::find(op.inputs, value) - op.inputs.begin());
      if (++m_visits > most_visits || shape.empty()) {
        return;
      }
      m_meets_softmax = m_meets_softmax || operation_as<Softmax>(op.operation) != nullptr;
      if (const std::optional<Count> wanted = wanted_axis(op, input, std::ssize(shape))) {
        const Count percent = percent_to_read(shape, axis, *wanted);
        m_percent_transposed += scaled(percent, element_count(shape), m_elements);
        m_highest_percent = std::max(m_highest_percent, percent);
      } else {
        pass_through(op, shape, axis, passes + passes_of(op));
      }
    }
  }

  /// Continues the walk at the results that keep the layout of the op's input.
  void pass_through(const Op& op, const Shape& shape, Count axis, Count passes) {
    if (operation_as<CrossEntropy>(op.operation) != nullptr) {
      // It has no such result unless it is trained, so its passes are counted here.
      m_passes = std::max(m_passes, passes);
    }
    for (const ValueId result : op.results) {
      const Shape& after = m_graph[result].type.shape;
      if (op.is_view || (passes_of(op) > 0 && after == shape)) {
        visit(result, axis_after(op, shape, after, axis), passes);
      }
    }
  }

  const Graph& m_graph;
  const std::vector<std::vector<OpId>>& m_readers;
  Count m_elements;
  Count m_length;  ///< The length of the fastest axis, where the walk starts.
  Count m_visits = 0;
  bool m_meets_softmax = false;
  Count m_passes = 0;
  Count m_percent_transposed = 0;
  Count m_highest_percent = 0;
};

/// The value that owns a view's memory. On a very long chain of views it stops early, and returns a
/// view.
ValueId before_views(const Graph& graph, ValueId value) {
  for (Count views = 0; graph[value].producer && views < most_visits; ++views) {
    const Op& producer = graph[*graph[value].producer];
    if (!producer.is_view) {
      break;
    }
    value = producer.inputs.front();
  }
  return value;
}

/// Whether a value is computed on the chip, and so has the layout that its producer chose.
bool is_computed(const Graph& graph, ValueId value) {
  const std::optional<OpId> producer = graph[before_views(graph, value)].producer;
  return producer && !graph[*producer].is_view && graph[*producer].category == OpCategory::Compute;
}

bool is_trained(const Graph& graph, ValueId value) {
  return graph.role_of(before_views(graph, value)) == SourceRole::TrainedWeight;
}

bool multiplies(const Op& op) {
  return operation_as<Matmul>(op.operation) != nullptr || slides_a_window(op);
}

/// Whether a product leaves its result in blocks as long as those of its operands. Wider partials
/// make them shorter.
bool keeps_block_length(const Op& op) {
  const auto* matmul = operation_as<Matmul>(op.operation);
  const auto* window = operation_as<WindowGradient>(op.operation);
  const bool has_half_partials =
      (matmul != nullptr && matmul->attributes().partials == ElementType::Half) ||
      (window != nullptr && window->attributes().window.partials == ElementType::Half);
  return has_half_partials || op.operation->input_types().front().element == ElementType::Float;
}

bool is_weights_gradient(const Op& op) {
  const auto* gradient = operation_as<WindowGradient>(op.operation);
  return gradient != nullptr && gradient->is_of_weights();
}

/// The input of the forward op whose gradient a product or a window of the backward pass computes.
std::size_t differentiated_input(const Op& gradient) {
  constexpr std::size_t image_input = 0;
  constexpr std::size_t weights_input = 1;
  if (slides_a_window(gradient)) {
    return is_weights_gradient(gradient) ? weights_input : image_input;
  }
  return gradient.differentiated_operand;
}

/// Records that a gradient is copied into its weights' layout in `percent` of its runs. That costs
/// about a transposition, unless `axis` is the gradient's fastest.
void add_update(Neighbours& gradient, std::optional<Count> axis, Count percent) {
  for (Count other = 0; other < std::ssize(gradient.percent_transposed); ++other) {
    Count& transposed = gradient.percent_transposed[other];
    transposed = std::max(transposed, other == axis ? 0 : percent);
  }
}

/// Links the plans of a trained product or convolution and of one of its gradients. The weights
/// have the layout that the forward op wants. So the other operand's gradient copies them out at
/// each run, and their own gradient is copied in once a step.
void join_passes(const Graph& graph, const Op& forward, const Op& gradient, Count accumulation,
                 NeighbourTable& table) {
  const std::size_t of_input = differentiated_input(gradient);
  std::vector<Count>& moved = table.at(forward.operation).percent_moved;
  Neighbours& own = table.at(gradient.operation);
  for (std::size_t i = 0; i < gradient.inputs.size(); ++i) {
    if (is_trained(graph, gradient.inputs[i])) {
      own.is_computed[i] = true;
      moved.at(1 - of_input) += whole_percent;
    }
  }
  if (is_trained(graph, forward.inputs[of_input])) {
    const Count percent = ceil_div(whole_percent, accumulation);
    const Count rank = std::ssize(own.percent_transposed);
    const std::optional<Count> axis = wanted_axis(forward, of_input, rank);
    add_update(own, keeps_block_length(gradient) ? axis : std::nullopt, percent);
    moved.at(of_input) += percent;
  }
}

void join_gradients(const Graph& graph, Count accumulation, NeighbourTable& table) {
  std::map<std::string_view, const Op*> forward_ops;
  for (const Op& op : graph.ops) {
    if (multiplies(op) && op.context.role == OpRole::Forward) {
      forward_ops.emplace(op.name, &op);
    }
  }
  for (const Op& op : graph.ops) {
    const auto forward = forward_ops.find(op.name);
    if (multiplies(op) && op.context.role == OpRole::Backward && forward != forward_ops.end()) {
      join_passes(graph, *forward->second, op, accumulation, table);
    }
  }
  for (auto& [operation, neighbours] : table) {
    for (Count& percent : neighbours.percent_moved) {
      percent /= neighbours.ops;
    }
  }
}

/// Adds what one op's inputs and readers say to the neighbours of its operation.
void add_neighbours(Neighbours& neighbours, const Graph& graph,
                    const std::vector<std::vector<OpId>>& readers, const Op& op) {
  ++neighbours.ops;
  neighbours.is_computed.resize(op.inputs.size());
  neighbours.percent_moved.resize(op.inputs.size());
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    neighbours.is_computed[i] = neighbours.is_computed[i] || is_computed(graph, op.inputs[i]);
  }
  const ValueId result = op.results.front();
  const auto computes = [&](OpId id) { return graph[id].category == OpCategory::Compute; };
  neighbours.is_read = neighbours.is_read || std::ranges::any_of(readers[index(result)], computes);
  neighbours.percent_transposed.resize(graph[result].type.shape.size());
  for (Count axis = 0; axis < std::ssize(neighbours.percent_transposed); ++axis) {
    const ReaderWalk walk(graph, readers, result, axis);
    Count& percent = neighbours.percent_transposed[axis];
    percent = std::max(percent, walk.percent_transposed());
    neighbours.feeds_softmax = neighbours.feeds_softmax || walk.meets_softmax();
    neighbours.passes = std::max(neighbours.passes, walk.passes());
  }
  // A weights' gradient that the user lists as an op is taken to update the weights at each run.
  if (is_weights_gradient(op) && op.context.role == OpRole::Forward) {
    add_update(neighbours, channels_of_a_window, whole_percent);
  }
}

}  // namespace

NeighbourTable find_neighbours(const Graph& graph, Count accumulation) {
  const std::vector<std::vector<OpId>> readers = graph.readers();
  NeighbourTable table;
  for (const Op& op : graph.ops) {
    if (multiplies(op)) {
      add_neighbours(table[op.operation], graph, readers, op);
    }
  }
  join_gradients(graph, accumulation, table);
  return table;
}

}  // namespace tilesim::compiler
