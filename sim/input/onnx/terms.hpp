#pragma once

#include "models/tensor/interval.hpp"
#include "sim/input/onnx/writer.hpp"

/// Steps on tensors that many rules share. Each axis is counted from the front.
namespace tilesim::input::onnx {

/// The integers of an interval, in order.
std::vector<Count> counting(Interval interval);

/// The sizes of some of a term's axes.
Shape sizes_between(const Value* term, Interval axes);

Shape followed_by(Shape front, const Shape& back);

/// A cast, unless the term has that type already.
Term as_type(Writer& writer, Term term, ElementType type);

Term permuted(Writer& writer, Term term, const std::vector<Count>& order);
Term last_two_swapped(Writer& writer, Term term);

/// The same elements, with some sizes in the place of some axes.
Term with_axes(Writer& writer, Term term, Interval axes, const Shape& sizes);

/// With all the axes from one on joined.
Term joined_from(Writer& writer, Term term, Count axis);

/// The elements of a term as a line, which broadcasts along one axis of a tensor of some rank.
Term along(Writer& writer, Term term, Count axis, Count rank);

/// Broadcast to a shape.
Term expanded(Writer& writer, Term term, const Shape& shape);

/// With each slice along an axis so many times in a row.
Term repeated(Writer& writer, Term term, Count axis, Count times);

/// An empty part is a constant, since shape arithmetic may still join it to others.
Term part_between(Writer& writer, Term term, Count axis, Interval side);

/// One slice, without the axis.
Term slice_at(Writer& writer, Term term, Count axis, Count position);

/// The slices at known indices. Consecutive ones are a view, and any others a copy.
Term picked(Writer& writer, Term term, Count axis, const std::vector<Count>& indices);

Term reversed(Writer& writer, Term term, Count axis);

/// Parts without elements are left out.
Term concatenated(Writer& writer, Terms parts, Count axis);

/// Joined along a new axis.
Term stacked(Writer& writer, Terms parts, Count axis);

/// How many slices lie before an axis, and after it.
struct Margins {
  Count before = 0;
  Count after = 0;
};

/// `fill` is one element. Without it the margins are zeros.
Term padded(Writer& writer, Term term, Count axis, Margins margins, Term fill = nullptr);

/// The constant line of `count` integers: `first`, `first + step`, and so on.
Term progression(Writer& writer, Count count, Count first = 0, Count step = 1);

/// `function` is one of `reduce`'s, or "mean".
Term reduced(Writer& writer, Term term, std::string_view function, const std::vector<Count>& axes,
             bool keeps);

}  // namespace tilesim::input::onnx
