#include <map>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "models/compiler/ops/pointwise.hpp"
#include "models/compiler/ops/reduce.hpp"
#include "models/compiler/ops/views.hpp"
#include "models/compiler/passes/auxiliary_ops.hpp"
#include "models/compiler/passes/passes.hpp"
#include "models/compiler/schedule/order.hpp"
#include "models/core/limits.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler {
namespace {

constexpr const char* factor_key = "run.batch_serialization.factor";

/// How a tensor is divided into slices.
struct Cut {
  Count axis = 0;
  std::vector<Count> sizes;

  auto operator<=>(const Cut&) const = default;

  Interval side(Count slice) const {
    const Count begin = std::accumulate(sizes.begin(), sizes.begin() + slice, Count{0});
    return {begin, begin + sizes[slice]};
  }
  Box box(const Shape& whole, Count slice) const {
    Box box = whole_box(whole);
    box[axis] = side(slice);
    return box;
  }
};

using Slices = std::vector<ValueId>;

/// Replaces ops by one clone for each slice of the batch, and joins the slices wherever a whole
/// value is needed. The original ops stay in the graph until the end, and a whole value keeps its
/// number.
class Slicer {
 public:
  Slicer(Graph graph, const BatchSerialisation& batch)
      : m_graph(std::move(graph)),
        m_batch(batch),
        m_builder(m_graph),
        m_originals(std::ssize(m_graph.ops)),
        m_batch_axes(m_graph.values.size()) {
    for (std::size_t tensor = 0; tensor < m_graph.source_traits.size(); ++tensor) {
      m_batch_axes[tensor] = m_graph.source_traits[tensor].batch_axis;
    }
  }

  Graph run() && {
    for (const OpId id : runnable_ops(m_graph)) {
      const Op op = m_graph[id];
      blaming(op.origin, "ops." + op.name, [&] { add(id, op); });
    }
    if (m_clones.empty()) {
      throw InputError(fmt::format("{} is {}, but no op can run on slices of a batch", factor_key,
                                   m_batch.factor),
                       "give an input a batch_axis, or leave the factor out");
    }
    deliver_outputs();
    std::vector<OpId> kept = m_graph.op_ids();
    const std::vector<bool> is_replaced = split_tensors();
    std::erase_if(kept, [&](OpId id) { return m_clones.contains(id) || is_replaced[index(id)]; });
    return with_only(std::move(m_graph), kept);
  }

 private:
  /// A value that its producer makes in slices.
  struct Sliced {
    OpId producer{};
    Cut cut;
    Slices slices;
    bool is_joined = false;
  };

  struct Choice {
    Slicing slicing;
    std::vector<Count> sizes;  ///< The slices' sizes along the cut axis of each input that is cut.
    /// For each result, how it is cut. Empty for a partial result.
    std::vector<std::optional<Cut>> results;
  };

  /// The parts of a context that `concat_on` lists, with the others set to 0. Slices are joined
  /// wherever this changes.
  ExecutionContext boundary_of(const ExecutionContext& context) const {
    return {m_batch.concat_on_chip ? context.chip : 0,
            m_batch.concat_on_phase ? context.execution_phase : 0,
            m_batch.concat_on_stage ? context.stage : 0};
  }

  Cut cut_of(ValueId value) const {
    if (const auto sliced = m_sliced.find(value); sliced != m_sliced.end()) {
      return sliced->second.cut;
    }
    const Count axis = *m_batch_axes[index(value)];
    const Count extent = m_graph[value].type.shape[axis];
    if (extent < m_batch.factor) {
      throw InputError(fmt::format("{} is {}, but '{}' has a batch of {} on axis {}", factor_key,
                                   m_batch.factor, m_graph[value].name, extent, axis),
                       "lower the factor, or give the tensor another batch_axis or weight: true");
    }
    Cut cut{axis, {}};
    for (Count slice = 0; slice < m_batch.factor; ++slice) {
      cut.sizes.push_back(even_share(extent, m_batch.factor, slice));
    }
    return cut;
  }

  /// The inputs that have a batch axis, in the order in which to try cutting them. Those that are
  /// sliced already come first, and then those with the most axes.
  std::vector<std::size_t> batched_inputs_of(const Op& op) const {
    std::vector<std::size_t> batched;
    for (std::size_t i = 0; i < op.inputs.size(); ++i) {
      if (m_batch_axes[index(op.inputs[i])]) {
        batched.push_back(i);
      }
    }
    std::ranges::stable_sort(batched, std::greater{}, [&](std::size_t i) {
      return std::pair(m_sliced.contains(op.inputs[i]), m_graph[op.inputs[i]].type.shape.size());
    });
    return batched;
  }

  std::optional<Choice> choice_cutting(const Op& op, std::size_t cut_input) const {
    const ValueId input = op.inputs[cut_input];
    std::optional<Slicing> slicing = op.operation->slicing(cut_input, *m_batch_axes[index(input)]);
    if (!slicing || !op.group.empty()) {
      return std::nullopt;
    }
    const Cut cut = cut_of(input);
    Choice choice{std::move(*slicing), cut.sizes, {}};
    for (std::size_t i = 0; i < op.results.size(); ++i) {
      const std::optional<Count> axis = choice.slicing.result_axes[i];
      choice.results.push_back(axis ? cut_of_result(input, cut, op.results[i], *axis)
                                    : std::nullopt);
      if (axis && !choice.results.back()) {
        return std::nullopt;
      }
    }
    return choice;
  }

  /// The cut of a result, given that of an input. A reshape may merge the batch with later axes or
  /// split it, so the sizes are scaled. Empty if they do not come out whole.
  std::optional<Cut> cut_of_result(ValueId input, const Cut& cut, ValueId result,
                                   Count axis) const {
    const Count from = m_graph[input].type.shape[cut.axis];
    const Count to = m_graph[result].type.shape[axis];
    Cut scaled_cut{axis, {}};
    for (const Count size : cut.sizes) {
      if (scaled(size, to, from) != scaled_up(size, to, from)) {
        return std::nullopt;
      }
      scaled_cut.sizes.push_back(scaled(size, to, from));
    }
    return scaled_cut;
  }

  void add(OpId id, const Op& op) {
    const std::vector<std::size_t> batched = batched_inputs_of(op);
    for (const std::size_t cut_input : batched) {
      if (const std::optional<Choice> choice = choice_cutting(op, cut_input)) {
        add_clones(id, op, *choice);
        return;
      }
    }
    std::ranges::for_each(op.inputs, [&](ValueId input) { join(input); });
    follow_clones(m_graph[id]);
    if (!batched.empty()) {
      for (const ValueId result : op.results) {
        pass_batch_on(op.inputs[batched.front()], result);
      }
    } else if (const auto axis = op.operation->new_batch_axis();
               axis && m_graph[op.results.front()].type.shape[*axis] >= m_batch.factor) {
      m_batch_axes[index(op.results.front())] = axis;
    }
  }

  /// Gives the result of an op that cannot be sliced its input's batch axis, if that is unchanged.
  /// Later ops can then be sliced again.
  void pass_batch_on(ValueId input, ValueId result) {
    const Count axis = *m_batch_axes[index(input)];
    const Shape& from = m_graph[input].type.shape;
    const Shape& to = m_graph[result].type.shape;
    if (from.size() == to.size() && from[axis] == to[axis]) {
      m_batch_axes[index(result)] = axis;
    }
  }

  /// Redirects an op's `after` constraints to the clones. A slice waits for the same slice of the
  /// earlier op, and an unsliced op for all of them.
  void follow_clones(Op& op) const {
    for (const OpId earlier : std::exchange(op.after, {})) {
      const auto clones = m_clones.find(earlier);
      if (clones == m_clones.end()) {
        op.after.push_back(earlier);
      } else if (op.slice) {
        op.after.push_back(clones->second[*op.slice]);
      } else {
        op.after.insert(op.after.end(), clones->second.begin(), clones->second.end());
      }
      op.tied_to = op.tied_to == earlier ? op.after.back() : op.tied_to;
    }
  }

  void add_clones(OpId id, const Op& op, const Choice& choice) {
    if (std::ssize(m_graph.ops) - m_originals + m_batch.factor > limits::ops) {
      throw InputError(fmt::format("in slices, the workload is past the limit of {}",
                                   counted(limits::ops, "op")),
                       fmt::format("lower {}", factor_key));
    }
    std::vector<Slices> inputs;
    for (std::size_t i = 0; i < op.inputs.size(); ++i) {
      const std::optional<Count> axis = choice.slicing.input_axes[i];
      inputs.push_back(axis ? slices_of(op.inputs[i], {*axis, choice.sizes}, op)
                            : Slices(m_batch.factor, join(op.inputs[i])));
    }
    std::vector<Slices> results(op.results.size());
    for (Count slice = 0; slice < m_batch.factor; ++slice) {
      const OpId clone = add_clone(op, choice, inputs, slice);
      m_clones[id].push_back(clone);
      for (std::size_t i = 0; i < results.size(); ++i) {
        results[i].push_back(m_graph[clone].results[i]);
      }
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
      const ValueId whole = op.results[i];
      if (const std::optional<Cut>& cut = choice.results[i]) {
        m_batch_axes[index(whole)] = cut->axis;
        m_sliced.emplace(whole, Sliced{id, *cut, std::move(results[i])});
      } else {
        combine(op, results[i], choice.slicing.combiner, whole);
      }
    }
  }

  OpId add_clone(const Op& op, const Choice& choice, std::span<const Slices> inputs, Count slice) {
    Op clone = op;
    clone.slice = slice;
    clone.signature = std::to_string(
        m_signatures.try_emplace(op.operation, std::ssize(m_signatures)).first->second);
    std::ranges::transform(inputs, clone.inputs.begin(),
                           [&](const Slices& all) { return all[slice]; });
    for (std::size_t i = 0; i < op.results.size(); ++i) {
      const Value& whole = m_graph[op.results[i]];
      Value result{.name = whole.name, .type = whole.type, .slice = slice};
      if (const std::optional<Cut>& cut = choice.results[i]) {
        result.type.shape[cut->axis] = cut->sizes[slice];
      }
      result.needs_relayout = op.is_view && m_graph[clone.inputs.front()].needs_relayout;
      clone.results[i] = m_builder.add_value(std::move(result));
    }
    follow_clones(clone);
    const SharedOperation operation = op.operation->for_slice(m_builder.types_of(clone.inputs),
                                                              m_builder.types_of(clone.results));
    return m_builder.add_op(std::move(clone), operation);
  }

  /// Combines the slices' partial results into `whole`. A sum is accumulated slice by slice, so
  /// that only two partial results are ever live. Any other function reduces a stack of them at the
  /// end.
  void combine(Op op, const Slices& partials, kernels::ReduceFunction combiner, ValueId whole) {
    ReshapeAttributes reshape{m_graph[whole].type.shape};
    const bool sums = combiner == kernels::ReduceFunction::Add;
    if (!sums) {
      reshape.shape.insert(reshape.shape.begin(), 1);
    }
    Slices steps;
    for (Count slice = 0; slice < m_batch.factor; ++slice) {
      op.slice = slice;
      const ValueId partial = partials[slice];
      if (sums && !steps.empty()) {
        steps.push_back(add_auxiliary_op(m_builder, op, {"combine", {partial, steps.back()}},
                                         PointwiseAttributes{kernels::PointwiseFunction::Add}));
      } else {
        steps.push_back(add_auxiliary_op(m_builder, op, {"combine", {partial}}, reshape));
      }
    }
    op.slice.reset();
    if (sums) {
      add_auxiliary_op(m_builder, op, {"combine", {steps.back()}, whole}, reshape);
      return;
    }
    const ValueId stack = add_auxiliary_op(m_builder, op, {"concat", steps}, ConcatAttributes{});
    add_auxiliary_op(m_builder, op, {"combine", {stack}, whole},
                     ReduceAttributes{.function = combiner, .dims = {0}});
  }

  /// Adds the concat of a sliced value, unless that exists already. Returns the whole value.
  ValueId join(ValueId value) {
    const auto found = m_sliced.find(value);
    if (found != m_sliced.end() && !std::exchange(found->second.is_joined, true)) {
      const Sliced& sliced = found->second;
      const Op producer = m_graph[sliced.producer];
      add_auxiliary_op(m_builder, producer, {"concat", sliced.slices, value},
                       ConcatAttributes{sliced.cut.axis});
    }
    return value;
  }

  Slices slices_of(ValueId value, const Cut& cut, Op reader) {
    const ExecutionContext boundary = boundary_of(reader.context);
    if (const auto own = m_sliced.find(value);
        own != m_sliced.end() && own->second.cut == cut &&
        boundary_of(m_graph[own->second.producer].context) == boundary) {
      return own->second.slices;
    }
    // The views are kept by context, so that they never run later than an op that shares them.
    const auto [entry, is_new] = m_views.try_emplace({value, cut, reader.context});
    reader.name = m_graph[value].name;
    for (Count slice = 0; is_new && slice < m_batch.factor; ++slice) {
      reader.slice = slice;
      const SliceAttributes view{cut.axis, cut.side(slice)};
      entry->second.push_back(add_auxiliary_op(m_builder, reader, {"slice", {join(value)}}, view));
      m_graph[entry->second.back()].needs_relayout = true;
    }
    return entry->second;
  }

  /// Joins the sliced outputs, except those for remote memory, which are stored slice by slice.
  void deliver_outputs() {
    for (const Output& output : std::exchange(m_graph.outputs, {})) {
      const auto sliced = m_sliced.find(output.value);
      if (sliced == m_sliced.end() || output.location != Location::Remote || output.state) {
        join(output.value);
        m_graph.outputs.push_back(output);
        continue;
      }
      for (Count slice = 0; slice < m_batch.factor; ++slice) {
        Output& part = m_graph.outputs.emplace_back(output);
        part.value = sliced->second.slices[slice];
        part.portion.box = sliced->second.cut.box(m_graph[output.value].type.shape, slice);
      }
    }
  }

  /// Loads or places a tensor as separate slices, if it is only ever read in one set of slices.
  /// Returns, for each op, whether it was a view that this has made needless.
  std::vector<bool> split_tensors() {
    std::vector<Count> uses = m_graph.use_counts();
    for (const auto& [original, clones] : m_clones) {
      std::ranges::for_each(m_graph[original].inputs, [&](ValueId input) { --uses[index(input)]; });
    }
    std::vector<bool> is_replaced(m_graph.ops.size());
    for (const auto& [key, slices] : m_views) {
      Value& whole = m_graph[std::get<ValueId>(key)];
      if (!whole.portion || uses[index(std::get<ValueId>(key))] != m_batch.factor ||
          !can_be_split(m_graph.source_traits[whole.portion->tensor])) {
        continue;
      }
      for (const ValueId id : slices) {
        Value& slice = m_graph[id];
        is_replaced[index(*slice.producer)] = true;
        slice.needs_relayout = false;
        slice.is_lasting = whole.is_lasting;
        slice.portion = {whole.portion->tensor,
                         std::get<Cut>(key).box(whole.type.shape, *slice.slice)};
      }
      whole.portion.reset();
    }
    return is_replaced;
  }

  static bool can_be_split(const SourceTraits& traits) {
    return !traits.is_weight && !traits.is_state &&
           (traits.location == Location::Remote ||
            (traits.location == Location::Chip && !traits.is_mapped));
  }

  Graph m_graph;
  const BatchSerialisation& m_batch;
  ir::Builder m_builder;
  Count m_originals;
  /// For each original value, its batch axis, if it has one.
  std::vector<std::optional<Count>> m_batch_axes;
  std::map<ValueId, Sliced> m_sliced;
  std::map<OpId, std::vector<OpId>> m_clones;
  std::map<SharedOperation, Count> m_signatures;  ///< A number for each operation that is sliced.
  std::map<std::tuple<ValueId, Cut, ExecutionContext>, Slices> m_views;
};

}  // namespace

Graph serialise_batch(Graph graph, const BatchSerialisation& batch) {
  return Slicer(std::move(graph), batch).run();
}

}  // namespace tilesim::compiler
