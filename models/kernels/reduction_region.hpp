#pragma once

#include <variant>
#include <vector>

#include "models/program/region.hpp"
#include "models/tensor/interval.hpp"

namespace tilesim::kernels {

/// Partials in evenly spaced rows of one variable. With inner factor I, output j reduces those at
///   offset + q * outer_stride + p * stride + j * I + i,
/// for q < groups, p < outer and i < I.
struct RegularPartials {
  VariableId variable{};
  Count offset = 0;
  Count outer = 1;
  Count stride = 0;
  Count groups = 1;
  Count outer_stride = 0;

  bool operator==(const RegularPartials&) const = default;
};

/// `count` slices of one length, evenly spaced.
struct Slices {
  VariableId variable{};
  Count offset = 0;
  Count length = 0;
  Count count = 1;
  Count stride = 0;

  Region region() const {
    return Region::strided(variable, offset, {{count, stride}, {length, 1}});
  }
  bool operator==(const Slices&) const = default;
};

/// Partials as a list of slices. They obey the wrap rule: each slice is whole rows, and its element
/// e feeds output (e / I) mod width, where I is the inner factor.
using IrregularPartials = std::vector<Slices>;

/// Consecutive outputs, and the partials that they reduce.
struct ReductionRegion {
  VariableId output{};
  Count output_offset = 0;
  Count width = 0;
  Count inner = 1;  ///< The inner factor: how many consecutive elements feed one output.
  std::variant<RegularPartials, IrregularPartials> partials;

  const RegularPartials* regular() const { return std::get_if<RegularPartials>(&partials); }
  Region outputs() const { return {output, output_offset, width}; }
  Count row_length() const { return width * inner; }
  Count elements() const;
  Count rows() const { return elements() / row_length(); }

  /// Whether vertices see it as one reduction per output, and not as vectors across outputs.
  bool is_scalar() const { return width == 1 || inner > 1; }

  /// The partials as slices, converted if they are regular.
  IrregularPartials slices() const;

  /// The sub-region that computes only the outputs in `part`.
  ReductionRegion columns(Interval part) const;

  /// Throws an InternalError if a slice is empty or is not whole rows.
  void check_wrap_rule() const;

  bool operator==(const ReductionRegion&) const = default;
};

}  // namespace tilesim::kernels
