#include "models/compiler/planners/reduction/row_split.hpp"

#include <numeric>

namespace tilesim::compiler::reduction {
namespace {

// The figures of PopLibs's heuristic for splitting rows. Costs are in worker cycles.
constexpr Count rough_vertex_cost = 30;
constexpr Count least_rows_per_piece = 2;
constexpr Count least_cost_per_piece = 4;

/// A split region pays for a second vertex, which combines the pieces.
Count cost_in_pieces(Count cost, Count pieces) {
  return pieces == 1 ? rough_vertex_cost + cost : 2 * rough_vertex_cost + cost / pieces;
}

/// Takes elements off the front of a list of slices.
class SliceReader {
 public:
  explicit SliceReader(kernels::IrregularPartials slices) : m_slices(std::move(slices)) {}

  kernels::IrregularPartials take(Count elements) {
    kernels::IrregularPartials taken;
    while (elements > 0) {
      const kernels::Slices& run = m_slices[m_run];
      const Count within_slice = m_read % run.length;
      const Count start = run.offset + m_read / run.length * run.stride + within_slice;
      const Count whole_slices = std::min(elements, run.count * run.length - m_read) / run.length;
      if (within_slice == 0 && whole_slices > 0) {
        taken.push_back({run.variable, start, run.length, whole_slices, run.stride});
      } else {
        taken.push_back({run.variable, start, std::min(elements, run.length - within_slice)});
      }
      const Count size = taken.back().count * taken.back().length;
      elements -= size;
      m_read += size;
      if (m_read == run.count * run.length) {
        ++m_run;
        m_read = 0;
      }
    }
    return taken;
  }

 private:
  kernels::IrregularPartials m_slices;
  std::size_t m_run = 0;
  Count m_read = 0;  ///< The elements that have been taken from the current run of slices.
};

}  // namespace

Count rough_cost(const kernels::ReductionRegion& region, Count grain) {
  const Count rate = grain % region.width == 0 ? grain : std::gcd(region.width, grain);
  return ceil_div(region.elements(), rate);
}

Count splittable_rows(const kernels::ReductionRegion& region) {
  return region.elements() / region.width;
}

std::vector<Count> choose_pieces(std::span<const kernels::ReductionRegion> regions,
                                 std::span<const Count> least, Count workers, Count grain) {
  std::vector<Count> pieces(least.begin(), least.end());
  std::vector<Count> costs;
  costs.reserve(regions.size());
  for (std::size_t i = 0; i < regions.size(); ++i) {
    costs.push_back(cost_in_pieces(rough_cost(regions[i], grain), pieces[i]));
  }
  const Count slowest_before = std::ranges::max(costs);
  for (Count used = std::reduce(least.begin(), least.end()); used < workers; ++used) {
    const Count slowest = std::ranges::max_element(costs) - costs.begin();
    const Count cost = rough_cost(regions[slowest], grain);
    const Count more = pieces[slowest] + 1;
    const Count most = std::min(splittable_rows(regions[slowest]) / least_rows_per_piece,
                                (rough_vertex_cost + cost) / least_cost_per_piece);
    if (more >= most || cost_in_pieces(cost, more) >= costs[slowest]) {
      break;
    }
    pieces[slowest] = more;
    costs[slowest] = cost_in_pieces(cost, more);
  }
  if (std::ranges::max(costs) >= slowest_before) {
    return {least.begin(), least.end()};
  }
  for (std::size_t i = 0; i < regions.size(); ++i) {
    const Count rows = splittable_rows(regions[i]);
    // Fewer pieces are as quick, if the largest is no larger.
    const Count enough = ceil_div(rows, ceil_div(rows, pieces[i]));
    pieces[i] = std::clamp<Count>(rows / least_rows_per_piece, 1, enough);
  }
  return pieces;
}

std::vector<Count> piece_rows(const kernels::ReductionRegion& region, Count pieces, Count lanes) {
  const Count rows = splittable_rows(region);
  const Count unit = region.width == 1 && rows >= pieces * lanes ? lanes : 1;
  std::vector<Count> shares;
  shares.reserve(pieces);
  for (Count piece = 0; piece < pieces; ++piece) {
    shares.push_back(even_share(rows / unit, pieces, piece) * unit);
  }
  shares.back() += rows % unit;
  return shares;
}

std::vector<kernels::ReductionRegion> split_rows(const kernels::ReductionRegion& region,
                                                 std::span<const Count> rows) {
  std::vector<kernels::ReductionRegion> pieces;
  const kernels::RegularPartials* regular = region.regular();
  if (regular == nullptr || regular->groups > 1 || (region.inner > 1 && regular->outer > 1)) {
    SliceReader reader(region.slices());
    for (const Count count : rows) {
      pieces.push_back({region.output, region.output_offset, region.width, 1,
                        reader.take(count * region.width)});
    }
    return pieces;
  }
  const bool along_inner = region.inner > 1;
  kernels::RegularPartials next = *regular;
  for (const Count count : rows) {
    next.outer = along_inner ? 1 : count;
    pieces.push_back(
        {region.output, region.output_offset, region.width, along_inner ? count : 1, next});
    next.offset += count * (along_inner ? 1 : next.stride);
  }
  return pieces;
}

}  // namespace tilesim::compiler::reduction
