#include "models/compiler/planners/reduction/specialise.hpp"

#include <algorithm>

#include "models/kernels/strided_reduction.hpp"

namespace tilesim::compiler::reduction {
namespace {

using RegionList = std::span<const kernels::ReductionRegion>;

bool has_fast_kernels(kernels::ReduceFunction function) {
  return kernels::is_sum(function) || kernels::is_extreme(function) ||
         function == kernels::ReduceFunction::LogAdd;
}

bool is_specialised(kernels::Specialisation kind) {
  return kind != kernels::Specialisation::General && kind != kernels::Specialisation::ScalarRegions;
}

/// Whether all slices but the last are whole words, so that they can be laid end to end cheaply.
bool is_packable(const kernels::ReductionRegion& region, ElementType type) {
  const auto* slices = std::get_if<kernels::IrregularPartials>(&region.partials);
  const auto can_be_followed = [&](const kernels::Slices& run) {
    const bool is_last_slice = &run == &slices->back() && run.count == 1;
    return is_last_slice || fills(type, run.length, word_bytes);
  };
  return slices == nullptr || std::ranges::all_of(*slices, can_be_followed);
}

bool outputs_adjoin(const kernels::ReductionRegion& a, const kernels::ReductionRegion& b) {
  return a.output == b.output && a.output_offset + a.width == b.output_offset;
}

Count total_width(RegionList regions) {
  Count width = 0;
  for (const kernels::ReductionRegion& region : regions) {
    width += region.width;
  }
  return width;
}

/// The number of regions, from the first on, that one Continuous vertex can take.
std::size_t continuous_run(RegionList regions, const Selection& selection) {
  const ElementType input = selection.parameters.input;
  const Count length = regions.front().elements() / regions.front().width;
  if (!has_fast_kernels(selection.parameters.function) || length > kernels::largest_vertex_count) {
    return 0;
  }
  const auto suits = [&](const kernels::ReductionRegion& region) {
    return region.is_scalar() && region.elements() == length * region.width &&
           (!selection.first_stage || is_packable(region, input));
  };
  const auto follows = [&](const kernels::ReductionRegion& a, const kernels::ReductionRegion& b) {
    const Count last_slice = a.regular() != nullptr ? a.inner : a.slices().back().length;
    const bool contiguous = a.rows() == 1 && side_by_side(a, b);
    return outputs_adjoin(a, b) &&
           (contiguous || !selection.first_stage || fills(input, last_slice, word_bytes));
  };
  Count outputs = 0;
  for (std::size_t i = 0; i < regions.size(); ++i) {
    const kernels::ReductionRegion& region = regions[i];
    outputs += region.width;
    if (!suits(region) || outputs > kernels::largest_vertex_count ||
        (i > 0 && !follows(regions[i - 1], region))) {
      return i;
    }
  }
  return regions.size();
}

/// The number of regions, from the first on, that could be seen as one wider region.
std::size_t side_by_side_run(RegionList regions, ElementType input) {
  const kernels::RegularPartials* rows = regions.front().regular();
  if (rows == nullptr || regions.front().inner > 1 ||
      !fills(input, rows->stride, vector_word_bytes)) {
    return 1;
  }
  const auto apart = std::ranges::adjacent_find(regions, [](const auto& a, const auto& b) {
    return b.inner > 1 || !side_by_side(a, b) || !outputs_adjoin(a, b);
  });
  return apart == regions.end() ? regions.size() : apart - regions.begin() + 1;
}

/// Whether the regions can be read as one matrix, whose rows are whole vectors.
bool forms_one_matrix(RegionList regions, const Selection& selection) {
  const kernels::ReduceParameters& parameters = selection.parameters;
  const kernels::ReductionRegion& first = regions.front();
  if (first.inner > 1 || !fills(parameters.output, first.width, word_bytes) ||
      !fills(parameters.input, total_width(regions), vector_word_bytes)) {
    return false;
  }
  if (regions.size() > 1) {
    return side_by_side_run(regions, parameters.input) == regions.size();
  }
  // The vendor measures these slices in the output's type, though they hold the input's.
  return !selection.first_stage || is_packable(first, parameters.output);
}

bool suits_single_input(RegionList regions, const Selection& selection) {
  const kernels::ReduceParameters& parameters = selection.parameters;
  const kernels::ReductionRegion& region = regions.front();
  const bool packable = region.regular() != nullptr ? size_of(parameters.input) == word_bytes
                                                    : is_packable(region, parameters.input);
  return (kernels::is_sum(parameters.function) ||
          parameters.function == kernels::ReduceFunction::LogAdd) &&
         regions.size() == 1 && region.width == 1 && !parameters.scale && !parameters.update &&
         packable && region.elements() <= kernels::largest_vertex_count;
}

/// Whether the strided vertex can take regions that form one matrix.
bool suits_strided(RegionList regions, const kernels::ReduceParameters& parameters) {
  const Count width = total_width(regions);
  const kernels::RegularPartials gathered{.outer = regions.front().rows(), .stride = width};
  return has_fast_kernels(parameters.function) && is_float_or_half(parameters.output) &&
         fills(parameters.input, regions.front().width, vector_word_bytes) &&
         kernels::encode_strided(gathered, width, parameters.input);
}

/// The number of regions, from the first on, that one specialised vertex can take. It is at least
/// 1.
std::size_t specialised_run(RegionList regions, const Selection& selection) {
  if (const std::size_t run = continuous_run(regions, selection); run > 1) {
    return run;
  }
  const ElementType input = selection.parameters.input;
  if (!has_fast_kernels(selection.parameters.function) ||
      !fills(input, regions.front().width, vector_word_bytes)) {
    return 1;
  }
  std::size_t run = side_by_side_run(regions, input);
  while (run > 1 && !is_specialised(select(regions.first(run), selection))) {
    --run;
  }
  return run;
}

/// Whether a vertex for each leftover region needs no more vertex state than one vertex for them
/// all. The sizes are PopLibs's estimates.
bool prefers_separate_vertices(RegionList leftovers, const Selection& selection) {
  constexpr Count shared_bytes = 22;
  constexpr Count shared_bytes_per_region = 8;
  constexpr Count specialised_bytes = 12;
  constexpr Count general_bytes = 30;
  Count apart = 0;
  for (const kernels::ReductionRegion& region : leftovers) {
    apart += is_specialised(select({&region, 1}, selection)) ? specialised_bytes : general_bytes;
  }
  return apart <= shared_bytes + shared_bytes_per_region * std::ssize(leftovers);
}

}  // namespace

bool side_by_side(const kernels::ReductionRegion& a, const kernels::ReductionRegion& b) {
  if (a.regular() == nullptr || b.regular() == nullptr) {
    return false;
  }
  kernels::RegularPartials beside = *a.regular();
  beside.offset += a.row_length();
  return beside == *b.regular();
}

kernels::Specialisation select(std::span<const kernels::ReductionRegion> regions,
                               const Selection& selection) {
  if (continuous_run(regions, selection) == regions.size()) {
    return kernels::Specialisation::Continuous;
  }
  // Continuous accepts everything that SingleInput does, so this never matches. It is kept because
  // PopLibs tests in this order.
  if (suits_single_input(regions, selection)) {
    return kernels::Specialisation::SingleInput;
  }
  if (!forms_one_matrix(regions, selection)) {
    const bool scalar = std::ranges::all_of(regions, &kernels::ReductionRegion::is_scalar);
    return scalar ? kernels::Specialisation::ScalarRegions : kernels::Specialisation::General;
  }
  if (!suits_strided(regions, selection.parameters)) {
    return kernels::Specialisation::General;
  }
  const kernels::RegularPartials* rows = regions.front().regular();
  const bool outer =
      rows != nullptr && rows->groups > 1 &&
      kernels::encode_strided(*rows, total_width(regions), selection.parameters.input);
  return outer ? kernels::Specialisation::StridedOuter : kernels::Specialisation::Strided;
}

std::vector<kernels::ReductionTask> specialise(std::vector<kernels::ReductionRegion> regions,
                                               const Selection& selection) {
  std::vector<kernels::ReductionTask> tasks;
  const auto add_task = [&](RegionList list) {
    tasks.push_back({select(list, selection), selection.parameters, {list.begin(), list.end()}});
  };
  if (const kernels::Specialisation kind = select(regions, selection);
      is_specialised(kind) || regions.size() == 1) {
    tasks.push_back({kind, selection.parameters, std::move(regions)});
    return tasks;
  }
  std::vector<kernels::ReductionRegion> leftovers;
  for (RegionList rest = regions; !rest.empty();) {
    const std::size_t run = specialised_run(rest, selection);
    if (run > 1) {
      add_task(rest.first(run));
    } else {
      leftovers.push_back(rest.front());
    }
    rest = rest.subspan(run);
  }
  if (!prefers_separate_vertices(leftovers, selection)) {
    add_task(leftovers);
    return tasks;
  }
  for (const kernels::ReductionRegion& region : leftovers) {
    add_task({&region, 1});
  }
  return tasks;
}

}  // namespace tilesim::compiler::reduction
