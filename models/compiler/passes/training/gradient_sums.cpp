#include "models/compiler/passes/training/gradient_sums.hpp"

#include <utility>

#include "models/compiler/ops/pointwise.hpp"
#include "models/compiler/ops/reduce.hpp"
#include "models/compiler/ops/views.hpp"
#include "models/compiler/passes/auxiliary_ops.hpp"

namespace tilesim::compiler {
namespace {

/// The op that adds a term to a total. If their types differ it is `scaled_add`, which takes a half
/// into a float accumulator without a cast.
PointwiseAttributes addition_of(const TensorType& total, const TensorType& term) {
  using enum kernels::PointwiseFunction;
  return total == term ? PointwiseAttributes{Add} : PointwiseAttributes{ScaledAdd, {1, 1}};
}

}  // namespace

TensorType gradient_type_of(TensorType type) {
  if (type.element == ElementType::Fp8) {
    type.element = ElementType::Half;
  }
  return type;
}

TensorType accumulator_type_of(const TensorType& weight, const TrainSettings& train) {
  // A half has 11 significant bits, so a sum of this many equal terms no longer grows.
  constexpr Count most_terms_in_half = 2048;
  TensorType type = gradient_type_of(weight);
  if (type.element == ElementType::Half && train.accumulation > most_terms_in_half) {
    type.element = ElementType::Float;
  }
  return type;
}

void GradientSums::add(ValueId value, ValueId gradient) {
  add_term(sum_of(value), unbroadcast(gradient, gradient_type_of(type_of(value))));
}

void GradientSums::add_range(ValueId value, Count axis, Interval range, ValueId gradient) {
  const ElementType type = gradient_type_of(type_of(value)).element;
  sum_of(value).ranges.push_back({axis, range, formula().cast(gradient, type)});
}

void GradientSums::add_slices(ValueId value, const ScatterAttributes& scatter, ValueId indices,
                              ValueId slices) {
  const TensorType type = gradient_type_of(type_of(value));
  Sum& sum = sum_of(value);
  const ValueId table = sum.total ? *sum.total : m_writer.filled(type, 0);
  const ValueId rows = formula().cast(slices, type_of(table).element);
  sum.total = formula().add(scatter, {table, indices, rows});
}

ValueId GradientSums::total_of(ValueId value) {
  return close(sum_of(value), gradient_type_of(type_of(value)));
}

std::vector<LocalGradient> GradientSums::finish(ValueId weight) {
  std::vector<LocalGradient> gradients;
  for (auto entry = m_sums.lower_bound({weight, {}});
       entry != m_sums.end() && entry->first.first == weight; ++entry) {
    Sum& sum = entry->second;
    sum.last_reader.slice.reset();
    m_writer.serve(sum.last_reader);
    const Count chip = m_writer.context().chip;
    const ValueId total = close(sum, gradient_type_of(type_of(weight)));
    if (!sum.accumulator) {
      gradients.push_back({chip, total});
      continue;
    }
    // The update of the accumulator comes last in its stage, so that it breaks no repeated block.
    Op update = part_of_op(sum.last_reader, "accumulate");
    update.context = m_writer.context();
    update.priority = -1;
    add_move(m_editor.graph, std::move(update), OpCategory::Update, {*sum.accumulator, total});
    if (gradients.empty() || gradients.back().chip != chip) {
      gradients.push_back({chip, m_editor.alias_of(*sum.accumulator)});
    }
  }
  return gradients;
}

GradientSums::Sum& GradientSums::sum_of(ValueId value) {
  if (m_editor.graph.role_of(value) != SourceRole::TrainedWeight) {
    Sum& sum = m_sums[{value, {}}];
    sum.is_of_whole = !m_editor.graph[value].slice;
    return sum;
  }
  const ExecutionContext context = m_writer.context();
  Sum& sum = m_sums[{value, {context.chip, context.stage}}];
  sum.last_reader = m_writer.served();
  if (m_has_accumulators && !sum.accumulator) {
    sum.total = sum.accumulator = accumulator_of(value, context.chip);
  }
  return sum;
}

ValueId GradientSums::accumulator_of(ValueId weight, Count chip) {
  if (const auto known = m_accumulators.find({weight, chip}); known != m_accumulators.end()) {
    return m_editor.alias_of(known->second);
  }
  const SourceTraits traits{.is_state = true, .role = SourceRole::Accumulator};
  const Source accumulator{m_editor.graph[weight].name + " (gradient)", traits,
                           accumulator_type_of(type_of(weight), m_train), 0.0};
  return m_accumulators[{weight, chip}] = m_editor.add_tensor(accumulator);
}

/// Sums a gradient over the axes along which a tensor of this type was broadcast.
ValueId GradientSums::unbroadcast(ValueId gradient, const TensorType& type) {
  const TensorType given = type_of(gradient);
  const Count added_axes = std::ssize(given.shape) - std::ssize(type.shape);
  ReduceAttributes sum;
  for (Count axis = 0; axis < std::ssize(given.shape); ++axis) {
    if (given.shape[axis] != (axis < added_axes ? 1 : type.shape[axis - added_axes])) {
      sum.dims.push_back(axis);
    }
  }
  if (is_float_or_half(given.element) && is_float_or_half(type.element)) {
    sum.dtype = type.element;
  }
  if (!sum.dims.empty()) {
    gradient = formula().add(sum, {gradient});
  }
  return formula().cast(formula().reshape(gradient, type.shape), type.element);
}

void GradientSums::add_term(Sum& sum, ValueId term) {
  const bool spans_slices = sum.is_of_whole && m_writer.served().slice;
  if (!sum.total && !spans_slices) {
    sum.total = term;
    return;
  }
  const char* part = sum.accumulator ? "accumulate" : "sum";
  if (sum.total) {
    sum.total =
        m_writer.add(part, addition_of(type_of(*sum.total), type_of(term)), {*sum.total, term});
  } else {
    // The first slice has nothing to add to, so it gets a view instead. That view is the twin of
    // the other slices' additions. With no twin, they would wait until all the slices had made
    // their terms.
    sum.total = m_writer.add(part, ReshapeAttributes{type_of(term).shape}, {term});
  }
  Graph& graph = m_editor.graph;
  graph[*graph[*sum.total].producer].signature = part_of_op(m_writer.served(), part).signature;
}

/// Joins ranges into one term, with zeros in the gaps, and removes them from the sorted list. It
/// takes the first range, and all later ones on the same axis that do not overlap.
ValueId GradientSums::joined(std::vector<Range>& ranges, const TensorType& type) {
  const Count axis = ranges.front().axis;
  std::vector<ValueId> parts;
  Count end = 0;
  const auto fill_to = [&](Count position) {
    if (position > end) {
      TensorType gap = type;
      gap.shape[axis] = position - end;
      parts.push_back(m_writer.filled(gap, 0));
    }
  };
  for (const Range& range : std::exchange(ranges, {})) {
    if (range.axis != axis || range.side.begin < end) {
      ranges.push_back(range);
      continue;
    }
    fill_to(range.side.begin);
    parts.push_back(range.gradient);
    end = range.side.end;
  }
  fill_to(type.shape[axis]);
  return parts.size() == 1 ? parts.front() : formula().add(ConcatAttributes{axis}, parts);
}

ValueId GradientSums::close(Sum& sum, const TensorType& type) {
  std::ranges::stable_sort(
      sum.ranges, {}, [](const Range& range) { return std::pair(range.axis, range.side.begin); });
  while (!sum.ranges.empty()) {
    add_term(sum, joined(sum.ranges, type));
  }
  if (!sum.total) {
    sum.total = m_writer.filled(type, 0);
  }
  return *sum.total;
}

}  // namespace tilesim::compiler
