// Exporters write grouped-query attention as an expand of the keys from [8, 1, n, d] to [8, 4, n,
// d], and a reshape to [32, n, d]. The product does not need that copy. If the queries' axis of 32
// is split into [8, 4], the product can take the original keys and broadcast them itself.
#include <algorithm>
#include <map>

#include "models/compiler/ops/broadcast.hpp"
#include "models/compiler/ops/matmul.hpp"
#include "models/compiler/ops/pointwise.hpp"
#include "models/compiler/ops/views.hpp"
#include "models/compiler/ops/with_casts.hpp"
#include "models/compiler/passes/auxiliary_ops.hpp"
#include "models/compiler/passes/expanded_axes.hpp"
#include "models/compiler/passes/passes.hpp"
#include "models/compiler/schedule/order.hpp"

namespace tilesim::compiler {
namespace {

constexpr Count matrix_rank = 2;

/// The number of last axes along which an op cannot broadcast: 0 for a pointwise op, and 2 for a
/// product. Empty if no expansion can be folded into the op.
std::optional<Count> fixed_axes_of(const Op& op) {
  if (operation_as<Pointwise>(op.operation) != nullptr) {
    return 0;
  }
  const auto* product = operation_as<Matmul>(op.operation);
  const auto is_vector = [](const TensorType& input) { return input.shape.size() == 1; };
  // A pinned partition refers to the shapes as the user wrote them, so those must not change.
  if (product == nullptr || product->attributes().search.partition ||
      std::ranges::any_of(product->input_types(), is_vector)) {
    return std::nullopt;
  }
  return matrix_rank;
}

/// How an op's axes are split, so that an expanded input repeats along whole axes only.
struct AxisSplit {
  Count fixed_axes = 0;
  /// The sizes into which each axis of that input is split, except for the fixed axes.
  std::vector<Shape> parts{};
  Shape unexpanded{};  ///< The input's split shape, with size 1 wherever it repeated.

  /// The split shape of another input, or of the result. Axes are matched from the last.
  Shape applied_to(const Shape& shape) const {
    const Count free_axes = std::ssize(shape) - fixed_axes;
    Shape split;
    for (Count axis = 0; axis < std::ssize(shape); ++axis) {
      const Count own = axis + std::ssize(parts) - free_axes;
      if (own < 0 || axis >= free_axes || parts[own].size() == 1) {
        split.push_back(shape[axis]);
      } else if (shape[axis] == 1) {
        split.insert(split.end(), parts[own].size(), 1);
      } else {
        split.insert(split.end(), parts[own].begin(), parts[own].end());
      }
    }
    return split;
  }

  void add_free_axis(const AxisFactors& factors) {
    Shape& sizes = parts.emplace_back();
    for (std::size_t i = 0; i < factors.size(); ++i) {
      if (i == 0 || factors[i].repeats() != factors[i - 1].repeats()) {
        sizes.push_back(1);
        unexpanded.push_back(1);
      }
      sizes.back() *= factors[i].size;
      unexpanded.back() *= factors[i].repeats() ? 1 : factors[i].size;
    }
    if (sizes.empty()) {
      sizes.push_back(1);
      unexpanded.push_back(1);
    }
  }
};

/// The split for an expanded input. Empty if its elements repeat along one of the fixed axes.
std::optional<AxisSplit> axis_split_of(const ExpandedAxes& expanded, const Shape& shape,
                                       Count fixed_axes) {
  // The fixed axes are taken as one, since nothing depends on where they cut the factors.
  Shape axes(shape.begin(), shape.end() - fixed_axes);
  const Shape fixed(shape.end() - fixed_axes, shape.end());
  axes.push_back(element_count(fixed));
  const std::optional<std::vector<AxisFactors>> factors = expanded.by_axis(axes);
  if (!factors || std::ranges::any_of(factors->back(), &AxisFactor::repeats)) {
    return std::nullopt;
  }
  AxisSplit split{fixed_axes};
  for (std::size_t axis = 0; axis + 1 < axes.size(); ++axis) {
    split.add_free_axis((*factors)[axis]);
  }
  split.unexpanded.insert(split.unexpanded.end(), fixed.begin(), fixed.end());
  return split;
}

class ExpansionFolder {
 public:
  explicit ExpansionFolder(Graph& graph) : m_graph(graph), m_builder(graph) {}

  void visit(OpId id) {
    if (m_graph[id].is_view) {
      follow_view(m_graph[id]);
    } else if (const std::optional<Count> fixed_axes = fixed_axes_of(m_graph[id])) {
      for (std::size_t input = 0; input < m_graph[id].inputs.size(); ++input) {
        fold(id, input, *fixed_axes);
      }
    }
  }

 private:
  Shape shape_of(ValueId value) const { return m_graph[value].type.shape; }

  /// The expansion behind an op's input. Null if there is none, or if its views run in another
  /// context and so cannot be bypassed.
  const ExpandedAxes* expansion_read_by(const Op& op, ValueId input) const {
    const auto found = m_expanded.find(input);
    return found != m_expanded.end() && m_graph[*m_graph[input].producer].context == op.context
               ? &found->second
               : nullptr;
  }

  void follow_view(const Op& view) {
    const ValueId input = view.inputs.front();
    const ValueId result = view.results.front();
    const ExpandedAxes* known = expansion_read_by(view, input);
    std::optional<ExpandedAxes> seen;
    if (view_attributes<ExpandAttributes>(view.operation) != nullptr) {
      seen = ExpandedAxes::of(input, shape_of(input), shape_of(result));
    } else if (known == nullptr) {
      return;
    } else if (view_attributes<ReshapeAttributes>(view.operation) != nullptr) {
      seen = *known;
    } else if (const auto* transpose = view_attributes<TransposeAttributes>(view.operation)) {
      seen = known->transposed(shape_of(input), transpose->permutation);
    }
    // A view with an `after` constraint is not bypassed, since the constraint would be lost.
    if (seen && view.after.empty()) {
      m_expanded.emplace(result, std::move(*seen));
    }
  }

  ValueId add_view(const Op& served, ValueId input, const ViewAttributes& attributes,
                   std::optional<ValueId> result = {}) {
    const ValueId made = add_auxiliary_op(m_builder, served, {"view", {input}, result}, attributes);
    follow_view(m_graph[*m_graph[made].producer]);
    return made;
  }

  ValueId with_shape(const Op& served, ValueId value, const Shape& shape) {
    return shape_of(value) == shape ? value : add_view(served, value, ReshapeAttributes{shape});
  }

  /// The expansion's source, transposed so that its elements are in the order that the views gave
  /// them.
  ValueId reordered_source(const Op& served, const ExpandedAxes& expanded) {
    AxisFactors shown = expanded.factors;
    std::erase_if(shown, [](const AxisFactor& factor) { return factor.repeats(); });
    AxisFactors stored = shown;
    std::ranges::sort(stored, std::greater{}, &AxisFactor::stride);
    if (stored == shown) {
      return expanded.source;
    }
    Shape sizes;
    TransposeAttributes transpose;
    for (std::size_t i = 0; i < shown.size(); ++i) {
      sizes.push_back(stored[i].size);
      transpose.permutation.push_back(std::ranges::find(stored, shown[i]) - stored.begin());
    }
    return add_view(served, with_shape(served, expanded.source, sizes), transpose);
  }

  /// Whether an op can run on inputs of these shapes. It can if they broadcast to its whole result.
  /// It also can if all its other inputs are single numbers, since its result can then be expanded.
  static bool can_take(const std::vector<Shape>& shapes, std::size_t input, const Shape& result,
                       Count fixed_axes) {
    Shape covered;
    bool has_only_numbers = fixed_axes == 0;
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      covered = broadcast_with(covered, {shapes[i].begin(), shapes[i].end() - fixed_axes});
      has_only_numbers = has_only_numbers && (i == input || element_count(shapes[i]) == 1);
    }
    return has_only_numbers || covered == Shape(result.begin(), result.end() - fixed_axes);
  }

  void fold(OpId id, std::size_t input, Count fixed_axes) {
    const Op op = m_graph[id];
    const ExpandedAxes* expanded = expansion_read_by(op, op.inputs[input]);
    const std::optional<AxisSplit> split =
        expanded != nullptr ? axis_split_of(*expanded, shape_of(op.inputs[input]), fixed_axes)
                            : std::nullopt;
    if (!split) {
      return;
    }
    std::vector<Shape> shapes;
    for (std::size_t i = 0; i < op.inputs.size(); ++i) {
      shapes.push_back(i == input ? split->unexpanded : split->applied_to(shape_of(op.inputs[i])));
    }
    const Shape result = split->applied_to(shape_of(op.results.front()));
    if (!can_take(shapes, input, result, fixed_axes)) {
      return;
    }
    std::vector<ValueId> inputs = op.inputs;
    inputs[input] = reordered_source(op, *expanded);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      inputs[i] = with_shape(op, inputs[i], shapes[i]);
    }
    replace_inputs(id, inputs, result);
  }

  /// Gives an op new inputs, and adds the views that turn its new result into the old one. `whole`
  /// is the old result's shape with its axes split.
  void replace_inputs(OpId id, const std::vector<ValueId>& inputs, const Shape& whole) {
    const Op op = m_graph[id];
    const ValueId old = op.results.front();
    // No attribute of these ops depends on a shape, so `for_slice` needs no result types.
    const SharedOperation operation = op.operation->for_slice(m_builder.types_of(inputs), {});
    const bool is_same = operation->result_types().front() == m_graph[old].type;
    ValueId result =
        is_same ? old : m_builder.add_value({.name = m_graph[old].name, .producer = id});
    m_graph[id].inputs = inputs;
    m_graph[id].results = {result};
    m_builder.set_operation(id, operation);
    if (is_same) {
      return;
    }
    if (shape_of(result) != whole) {
      result = add_view(op, result, ExpandAttributes{whole});
    }
    add_view(op, result, ReshapeAttributes{shape_of(old)}, old);
  }

  Graph& m_graph;
  ir::Builder m_builder;
  std::map<ValueId, ExpandedAxes> m_expanded;
};

}  // namespace

Graph fold_expansions(Graph graph) {
  ExpansionFolder folder(graph);
  for (const OpId id : runnable_ops(graph)) {
    folder.visit(id);
  }
  return prune(std::move(graph));
}

}  // namespace tilesim::compiler
