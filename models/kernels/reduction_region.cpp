#include "models/kernels/reduction_region.hpp"

#include "models/core/errors.hpp"

namespace tilesim::kernels {

Count ReductionRegion::elements() const {
  if (const RegularPartials* rows = regular()) {
    return rows->groups * rows->outer * row_length();
  }
  Count sum = 0;
  for (const Slices& run : std::get<IrregularPartials>(partials)) {
    sum += run.count * run.length;
  }
  return sum;
}

IrregularPartials ReductionRegion::slices() const {
  const RegularPartials* rows = regular();
  if (rows == nullptr) {
    return std::get<IrregularPartials>(partials);
  }
  if (rows->outer == 1 || rows->stride == row_length()) {
    return {{rows->variable, rows->offset, rows->outer * row_length(), rows->groups,
             rows->outer_stride}};
  }
  IrregularPartials converted;
  for (Count group = 0; group < rows->groups; ++group) {
    converted.push_back({rows->variable, rows->offset + group * rows->outer_stride, row_length(),
                         rows->outer, rows->stride});
  }
  return converted;
}

ReductionRegion ReductionRegion::columns(Interval part) const {
  if (part.size() == width) {
    return *this;
  }
  ReductionRegion narrow{output, output_offset + part.begin, part.size(), inner, {}};
  const Count shift = part.begin * inner;
  if (const RegularPartials* rows = regular()) {
    narrow.partials = *rows;
    std::get<RegularPartials>(narrow.partials).offset += shift;
    return narrow;
  }
  IrregularPartials cut;
  for (const Slices& run : std::get<IrregularPartials>(partials)) {
    if (run.length == row_length()) {
      cut.push_back({run.variable, run.offset + shift, narrow.row_length(), run.count, run.stride});
      continue;
    }
    for (Count slice = 0; slice < run.count; ++slice) {
      cut.push_back({run.variable, run.offset + slice * run.stride + shift, narrow.row_length(),
                     run.length / row_length(), row_length()});
    }
  }
  narrow.partials = std::move(cut);
  return narrow;
}

void ReductionRegion::check_wrap_rule() const {
  if (const auto* runs = std::get_if<IrregularPartials>(&partials)) {
    for (const Slices& run : *runs) {
      ensure(run.length > 0 && run.length % row_length() == 0,
             "a slice of partials is not a whole number of rows");
    }
  }
}

}  // namespace tilesim::kernels
