#pragma once

#include "models/tensor/interval.hpp"
#include "sim/input/onnx/writer.hpp"

/// Tensor operations that many rules share. Each axis is counted from the front.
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

/// A reshape that replaces the range `axes` by `sizes`.
Term with_axes(Writer& writer, Term term, Interval axes, const Shape& sizes);

/// A reshape that joins all the axes from `axis` on into one.
Term joined_from(Writer& writer, Term term, Count axis);

/// Reshapes a term's elements so that they broadcast along `axis` of a tensor of `rank` axes.
Term along(Writer& writer, Term term, Count axis, Count rank);

/// A term broadcast to a shape.
Term expanded(Writer& writer, Term term, const Shape& shape);

/// Repeats each slice along an axis `times` times in a row.
Term repeated(Writer& writer, Term term, Count axis, Count times);

/// A slice along an axis. An empty one becomes a constant, since shape arithmetic may still
/// concatenate it.
Term part_between(Writer& writer, Term term, Count axis, Interval side);

/// The slice at one position, with the axis dropped.
Term slice_at(Writer& writer, Term term, Count axis, Count position);

/// The slices at known indices. Consecutive ones are a view, and any others a copy.
Term picked(Writer& writer, Term term, Count axis, const std::vector<Count>& indices);

Term reversed(Writer& writer, Term term, Count axis);

/// Joins parts along an axis, and leaves out any that are empty.
Term concatenated(Writer& writer, Terms parts, Count axis);

/// Joins parts along a new axis.
Term stacked(Writer& writer, Terms parts, Count axis);

/// The padding before and after an axis, in slices.
struct Margins {
  Count before = 0;
  Count after = 0;
};

/// Pads an axis with `fill`, which is one element, or with zeros if that is null.
Term padded(Writer& writer, Term term, Count axis, Margins margins, Term fill = nullptr);

/// The constant line of `count` integers: `first`, `first + step`, and so on.
Term progression(Writer& writer, Count count, Count first = 0, Count step = 1);

/// Reduces over some axes. `function` is an `fn` of the op `reduce`, or "mean". With `keeps`, the
/// axes stay with a size of 1.
Term reduced(Writer& writer, Term term, std::string_view function, const std::vector<Count>& axes,
             bool keeps);

/// The mean of (x - mean)² over some axes. `mean` must broadcast to x.
Term variance_about(Writer& writer, Term x, Term mean, const std::vector<Count>& axes, bool keeps);

}  // namespace tilesim::input::onnx
