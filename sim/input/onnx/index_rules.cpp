// Operators that read or write at indices. Those with several coordinates flatten their table.
#include <cmath>

#include "models/core/limits.hpp"
#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

/// The values of constant indices into an axis of `size`, with negative ones counted from the end.
/// Nothing if they are not constant.
std::optional<std::vector<Count>> known_indices(const Value* indices, Count size) {
  if (!indices->constant || !indices->constant->has_inline_values ||
      indices->type.elements() > limits::onnx_list) {
    return std::nullopt;
  }
  const Array values = indices->constant->values();
  std::vector<Count> known;
  for (Count i = 0; i < values.size(); ++i) {
    const double given = values.get(i);
    if (!(given >= static_cast<double>(-size) && given < static_cast<double>(size))) {
      refuse_as_invalid(fmt::format("its index {:.0f} is outside an axis of {}", given, size));
    }
    known.push_back(static_cast<Count>(given) + (given < 0 ? size : 0));
  }
  return known;
}

/// A gather. Constant indices become a key, so that the planner knows them. Any others are read on
/// the tiles.
Term looked_up(Writer& writer, Term table, Term indices, Count axis) {
  const auto known = known_indices(indices, table->shape()[axis]);
  if (!known || table->constant) {
    return writer.op("gather", {table, indices}, {{"axis", axis}});
  }
  return with_axes(writer, picked(writer, table, axis, *known), {axis, axis + 1}, indices->shape());
}

Terms gather(const NodeContext& context) {
  return {looked_up(context.writer, context.input(0), context.input(1), context.axis(0))};
}

/// Builds the positions of elements in a row-major table, from their coordinates.
class FlatPositions {
 public:
  FlatPositions(Writer& writer, Shape table)
      : m_writer(writer), m_table(std::move(table)), m_strides(row_major_strides(m_table)) {}

  /// Adds the coordinate that `indices` give along an axis. The offsets are gathered rather than
  /// multiplied, which handles negative indices and detects any out of range.
  void add_indices(Count axis, Term indices) {
    add(looked_up(m_writer, offsets(axis, m_table[axis]), indices, 0));
  }

  /// Adds each element's own coordinate along an axis of `shape`.
  void add_own_coordinate(Count axis, const Shape& shape) {
    require_valid(shape[axis] <= m_table[axis], "its indices are larger than its table");
    if (shape[axis] > 1) {
      add(along(m_writer, offsets(axis, shape[axis]), axis, std::ssize(shape)));
    }
  }

  Term sum() const { return m_sum; }

 private:
  Term offsets(Count axis, Count count) const {
    Term line = progression(m_writer, count, 0, m_strides[axis]);
    return element_count(m_table) > INT32_MAX ? as_type(m_writer, line, ElementType::Int64) : line;
  }

  void add(Term part) { m_sum = m_sum == nullptr ? part : m_writer.op("add", {part, m_sum}); }

  Writer& m_writer;
  Shape m_table;
  std::vector<Count> m_strides;
  Term m_sum = nullptr;
};

/// A table with its indexed axes joined into the first, and indices into that axis.
struct FlatAccess {
  Term table = nullptr;
  Term indices = nullptr;
};

/// The access of GatherElements and ScatterElements: each index replaces one coordinate of its own
/// position.
FlatAccess by_elements(const NodeContext& context) {
  Term table = context.input(0);
  Term indices = context.input(1);
  require_valid(indices->rank() == table->rank(), "its table and its indices differ in rank");
  const Count indexed = context.axis(0);
  if (table->rank() == 1) {
    return {table, indices};
  }
  FlatPositions positions(context.writer, table->shape());
  for (Count axis = 0; axis < table->rank(); ++axis) {
    if (axis != indexed) {
      positions.add_own_coordinate(axis, indices->shape());
    }
  }
  positions.add_indices(indexed, indices);
  return {joined_from(context.writer, table, 0), positions.sum()};
}

/// The access of GatherND and ScatterND: the last axis of the indices holds coordinates, which
/// follow those of the batch.
FlatAccess by_coordinates(const NodeContext& context) {
  Writer& writer = context.writer;
  Term table = context.input(0);
  Term indices = context.input(1);
  const Count last = NodeContext::axis_within(-1, indices->rank());
  const Count batch_axes = context.integer("batch_dims", 0);
  const Interval indexed{0, batch_axes + indices->shape().back()};
  require_valid(batch_axes >= 0 && batch_axes <= last && indexed.end > batch_axes,
                "its indices do not suit its batch_dims");
  if (indexed.end == 1 && table->rank() > 0) {
    return {table, slice_at(writer, indices, last, 0)};
  }
  const Shape sizes = sizes_between(table, indexed);
  FlatPositions positions(writer, sizes);
  for (Count axis = 0; axis < batch_axes; ++axis) {
    positions.add_own_coordinate(axis, sizes_between(indices, {0, last}));
  }
  for (Count axis = batch_axes; axis < indexed.end; ++axis) {
    positions.add_indices(axis, slice_at(writer, indices, last, axis - batch_axes));
  }
  return {with_axes(writer, table, indexed, {element_count(sizes)}), positions.sum()};
}

using AccessRule = FlatAccess(const NodeContext&);

Rule gathering(AccessRule* access_of) {
  return [access_of](const NodeContext& context) {
    const auto [table, indices] = access_of(context);
    return Terms{looked_up(context.writer, table, indices, 0)};
  };
}

/// A scatter with a reduction. The op `scatter` only sets or adds. So for `mul`, `min` and `max`,
/// every row is compared with every index, and takes the reduction of the updates that name it.
Term combined(const NodeContext& context, const FlatAccess& access, Term rows,
              const std::string& function) {
  Writer& writer = context.writer;
  const auto [table, indices] = access;
  if (function == "add") {
    return context.op("scatter", {table, indices, rows}, {{"fn", function}});
  }
  const ElementType type = table->type.element;
  const ValueRange range = is_floating(type) ? ValueRange{-HUGE_VAL, HUGE_VAL} : range_of(type);
  const std::map<std::string, double> identities{
      {"mul", 1}, {"min", range.highest}, {"max", range.lowest}};
  Term places = progression(writer, table->shape().front());
  Term named = along(writer, looked_up(writer, places, indices, 0), 0, table->rank() + 1);
  Term is_named = context.op("equal", {named, along(writer, places, 0, table->rank())});
  Term updates = context.op("where", {is_named, with_axes(writer, rows, {1, 1}, {1}),
                                      context.scalar(identities.at(function), table)});
  return context.op(function, {table, reduced(writer, updates, function, {0}, false)});
}

/// A scatter that sets rows. Exporters write an assignment to a slice this way, so consecutive
/// constant rows become a concat of views.
Term with_rows_set(Writer& writer, const FlatAccess& access, Term rows) {
  const auto [table, indices] = access;
  const Count size = table->shape().front();
  if (const auto known = known_indices(indices, size)) {
    if (const Interval run{known->front(), known->front() + std::ssize(*known)};
        *known == counting(run)) {
      return concatenated(writer,
                          {part_between(writer, table, 0, {0, run.begin}), rows,
                           part_between(writer, table, 0, {run.end, size})},
                          0);
    }
  }
  return writer.op("scatter", {table, indices, rows});
}

Rule scattering(AccessRule* access_of) {
  return [access_of](const NodeContext& context) {
    Writer& writer = context.writer;
    if (context.input(1)->type.elements() == 0) {
      return Terms{context.input(0)};
    }
    FlatAccess access = access_of(context);
    access.indices = joined_from(writer, access.indices, 0);
    Term rows = writer.reshape(context.input(2),
                               followed_by(access.indices->shape(),
                                           sizes_between(access.table, {1, access.table->rank()})));
    const std::string function = context.choice("reduction", {"none", "add", "mul", "min", "max"});
    Term changed = function == "none" ? with_rows_set(writer, access, rows)
                                      : combined(context, access, rows, function);
    return Terms{writer.reshape(changed, context.input(0)->shape())};
  };
}

/// ScatterElements. The router of a mixture of experts sets a few elements in each of many lines.
/// With a `scatter`, each tile would scan the indices of all the lines, so each line instead
/// compares its own indices with its positions.
Terms scatter_elements(const NodeContext& context) {
  constexpr Count most_passes = 8;
  Writer& writer = context.writer;
  Term table = context.input(0);
  const Count axis = context.axis(0);
  const Count passes = sizes_between(context.input(1), {axis, axis + 1}).front();
  Shape of_all_lines = table->shape();
  of_all_lines[axis] = passes;
  if (context.text("reduction", "none") != "none" || context.input(1)->shape() != of_all_lines ||
      passes > most_passes || context.input(1)->type.elements() <= passes) {
    return scattering(by_elements)(context);
  }
  Term places = progression(writer, table->shape()[axis]);
  Term named = looked_up(writer, places, context.input(1), 0);
  for (Count pass = 0; pass < passes; ++pass) {
    const Interval side{pass, pass + 1};
    Term is_named = context.op("equal", {part_between(writer, named, axis, side),
                                         along(writer, places, axis, table->rank())});
    table =
        context.op("where", {is_named, part_between(writer, context.input(2), axis, side), table});
  }
  return {table};
}

/// OneHot. An index that is out of range gives a line that is all off.
Terms one_hot(const NodeContext& context) {
  Writer& writer = context.writer;
  const std::vector<double> given = context.numbers(1);
  require_valid(given.size() == 1 && given.front() >= 1 && given.front() <= INT32_MAX,
                "its depth is not one number of 1 or more");
  const auto depth = static_cast<Count>(given.front());
  const Count rank = context.input(0)->rank() + 1;
  const Count axis = NodeContext::axis_within(context.integer("axis", -1), rank);
  Term indices =
      with_axes(writer, writer.cast(context.input(0), ElementType::Int64), {axis, axis}, {1});
  Term from_end = context.with_number("add", indices, static_cast<double>(depth));
  Term places = context.op("where", {context.with_number("less", indices, 0), from_end, indices});
  Term is_on = context.op("equal", {places, along(writer, progression(writer, depth), axis, rank)});
  return {context.op("where", {is_on, slice_at(writer, context.input(2), 0, 1),
                               slice_at(writer, context.input(2), 0, 0)})};
}

/// NonZero. The result's shape depends on the input's values, so they must be known as the model is
/// read.
Terms nonzero(const NodeContext& context) {
  const Shape& shape = context.input(0)->shape();
  const std::vector<double> values = context.numbers(0);
  const std::vector<Count> strides = row_major_strides(shape);
  std::vector<Count> coordinates;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    for (Count i = 0; i < std::ssize(values); ++i) {
      if (values[i] != 0) {
        coordinates.push_back(i / strides[axis] % shape[axis]);
      }
    }
  }
  const Count found = std::ssize(values) - std::ranges::count(values, 0.0);
  return {context.writer.integers({std::ssize(shape), found}, coordinates)};
}

}  // namespace

Rules index_rules() {
  return {{"Gather", gather},
          {"GatherElements", gathering(by_elements)},
          {"GatherND", gathering(by_coordinates)},
          {"NonZero", nonzero},
          {"OneHot", one_hot},
          {"Scatter", scatter_elements},
          {"ScatterElements", scatter_elements},
          {"ScatterND", scattering(by_coordinates)}};
}

}  // namespace tilesim::input::onnx
