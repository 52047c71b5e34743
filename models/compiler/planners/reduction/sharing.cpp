#include "models/compiler/planners/reduction/sharing.hpp"

#include <numeric>
#include <utility>

#include "models/compiler/planners/reduction/request.hpp"
#include "models/compiler/planners/reduction/row_split.hpp"
#include "models/kernels/reduction.hpp"

namespace tilesim::compiler::reduction {
namespace {

using Regions = std::vector<kernels::ReductionRegion>;

/// Cuts regions by column, into a part for each worker. Those that a later rule treats stay whole.
Regions cut_by_column(Regions regions, const SharingRules& rules) {
  constexpr Count width_that_is_widened = 3;
  Regions cut;
  Regions cuttable;
  std::vector<Count> widths;
  for (kernels::ReductionRegion& region : regions) {
    if (region.inner > 1 || region.width == width_that_is_widened) {
      cut.push_back(std::move(region));
    } else {
      widths.push_back(region.width);
      cuttable.push_back(std::move(region));
    }
  }
  const SplitRule rule{.grain = grain_of(rules.function, rules.input), .most_parts = rules.quota};
  for (const RunPiece& piece : split_runs(widths, rule)) {
    cut.push_back(cuttable[piece.run].columns(piece.elements));
  }
  return cut;
}

/// Divides outputs evenly among the workers, and then merges shares that together equal the
/// largest, which saves vertices and costs no time.
std::vector<Count> scalar_shares(Count outputs, Count workers) {
  std::vector<Count> shares;
  for (Count worker = 0; worker < std::min(workers, outputs); ++worker) {
    shares.push_back(even_share(outputs, std::min(workers, outputs), worker));
  }
  while (true) {
    const auto last = std::prev(shares.end());
    const auto partner = std::find(shares.begin(), last, shares.front() - *last);
    if (partner == last) {
      return shares;
    }
    *partner += *last;
    shares.pop_back();
  }
}

/// Views the same partials as rows of another width, with an inner factor of 1.
kernels::ReductionRegion in_rows_of(kernels::ReductionRegion region, Count width) {
  if (auto* rows = std::get_if<kernels::RegularPartials>(&region.partials);
      rows != nullptr && width != region.row_length()) {
    rows->outer = rows->outer * region.row_length() / width;
    rows->stride = width;
  }
  region.width = width;
  region.inner = 1;
  return region;
}

/// The width, in whole vectors, at which a region of 2 or 3 columns can be viewed, if there is one.
std::optional<Count> widened_width(const kernels::ReductionRegion& region, ElementType input) {
  const Count wide = std::lcm(region.width, lanes_of(input));
  const bool narrow = (region.width == 2 || region.width == 3) && wide > region.width;
  if (!narrow || region.inner > 1) {
    return std::nullopt;
  }
  if (const kernels::RegularPartials* rows = region.regular()) {
    const Count run = rows->outer * region.width;
    const bool fits = rows->stride == region.width && run > wide && run % wide == 0;
    return fits ? std::optional(wide) : std::nullopt;
  }
  const bool fits =
      std::ranges::all_of(std::get<kernels::IrregularPartials>(region.partials),
                          [&](const kernels::Slices& run) { return run.length % wide == 0; });
  return fits ? std::optional(wide) : std::nullopt;
}

/// Whether every cost is near the mean, by PopLibs's tolerance.
bool are_about_equal(std::span<const Count> costs) {
  constexpr Count least_tolerance = 8;
  constexpr Count tolerance_divisor = 10;
  const Count mean = std::reduce(costs.begin(), costs.end()) / std::ssize(costs);
  const Count tolerance = std::max(least_tolerance, mean / tolerance_divisor);
  return std::ranges::all_of(costs, [&](Count cost) { return std::abs(cost - mean) <= tolerance; });
}

/// The worker of each region, if each worker takes an even share of consecutive regions.
std::vector<Count> in_even_blocks(Count regions, Count workers) {
  std::vector<Count> worker_of;
  for (Count worker = 0; worker < workers; ++worker) {
    worker_of.insert(worker_of.end(), even_share(regions, workers, worker), worker);
  }
  return worker_of;
}

/// The worker of each region, if each region in turn goes to the least loaded worker. PopLibs takes
/// the cheapest regions first, though the reverse would balance better.
std::vector<Count> to_least_loaded(std::span<const Count> costs, Count workers) {
  std::vector<Count> order(costs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Count region) { return costs[region]; });
  std::vector<Count> loads(workers);
  std::vector<Count> worker_of(costs.size());
  for (const Count region : order) {
    worker_of[region] = std::ranges::min_element(loads) - loads.begin();
    loads[worker_of[region]] += costs[region];
  }
  return worker_of;
}

/// Applies PopLibs's rules for sharing work, in order. Each rule takes the regions that it matches,
/// and some of the workers.
class WorkSplitter {
 public:
  WorkSplitter(Regions regions, const SharingRules& rules,
               const std::function<VariableId(Count)>& new_partials)
      : m_regions(std::move(regions)),
        m_rules(rules),
        m_new_partials(new_partials),
        m_quota(rules.quota),
        m_cost_grain(grain_of(rules.function, rules.output)) {}

  std::vector<Share> run() && {
    separate_overlong_runs();
    const auto has_inner_runs = [](const kernels::ReductionRegion& region) {
      return region.inner > 1 && region.width > 1;
    };
    const auto is_one_row_of_runs = [&](const kernels::ReductionRegion& region) {
      return has_inner_runs(region) && region.rows() == 1;
    };
    const auto can_be_widened = [&](const kernels::ReductionRegion& region) {
      return widened_width(region, m_rules.input).has_value();
    };
    apply(is_one_row_of_runs, &WorkSplitter::as_scalars);
    apply(has_inner_runs, &WorkSplitter::collapse_runs_afterwards);
    apply(can_be_widened, &WorkSplitter::widen);
    if (!m_regions.empty() && !split_by_rows()) {
      distribute();
    }
    return std::move(m_shares);
  }

 private:
  /// A rule's action. It is given a region and the number of workers that it may use, and returns
  /// the number that it used.
  using Action = Count (WorkSplitter::*)(const kernels::ReductionRegion&, Count);

  template <class Matches>
  void apply(const Matches& matches, Action action) {
    const auto passed_over = [&](const kernels::ReductionRegion& region) {
      return !matches(region);
    };
    if (std::ranges::all_of(m_regions, passed_over)) {
      return;
    }
    const auto matching = std::ranges::stable_partition(m_regions, passed_over);
    const Count others = matching.begin() - m_regions.begin();
    const Count workers = std::max<Count>(1, (m_quota - others) / std::ssize(matching));
    for (const kernels::ReductionRegion& region : matching) {
      const Count used = (this->*action)(region, workers);
      m_quota = std::max<Count>(1, m_quota - used);
    }
    m_regions.resize(others);
  }

  /// The fewest pieces that keep `count` within a vertex's 16-bit field. A region larger than the
  /// tile is left whole: the run will be refused, and cutting it up would only delay the report.
  Count least_pieces(const kernels::ReductionRegion& region, Count count) const {
    // A multiple of every vector, so that each piece stays aligned.
    const Count usable = kernels::largest_vertex_count + 1 - vector_word_bytes;
    const bool fits = bytes_of(m_rules.input, region.elements()) <= m_rules.tile_memory;
    return fits && count > kernels::largest_vertex_count ? ceil_div(count, usable) : 1;
  }

  /// If a region's inner factor is too large for one vertex, makes each column a region of its own,
  /// which can then be split by rows.
  void separate_overlong_runs() {
    for (std::size_t i = 0; i < m_regions.size(); ++i) {
      if (m_regions[i].width > 1 && least_pieces(m_regions[i], m_regions[i].inner) > 1) {
        const kernels::ReductionRegion region = m_regions[i];
        m_regions[i] = region.columns({0, 1});
        for (Count column = 1; column < region.width; ++column) {
          m_regions.push_back(region.columns({column, column + 1}));
        }
      }
    }
  }

  void add(Pass pass, kernels::ReductionRegion region) {
    m_shares.push_back({pass, {}});
    m_shares.back().regions.push_back(std::move(region));
  }

  /// For a region with an inner factor and one row. Each worker reduces the runs of some columns.
  Count as_scalars(const kernels::ReductionRegion& region, Count workers) {
    const std::vector<Count> shares =
        scalar_shares(region.width, std::max(workers, least_pieces(region, region.width)));
    Count begin = 0;
    for (const Count share : shares) {
      add(Pass::Only, region.columns({begin, begin + share}));
      begin += share;
    }
    return std::ssize(shares);
  }

  /// For a region with an inner factor and several rows. The first compute set reduces the rows,
  /// and the second reduces each column's `inner` neighbours.
  Count collapse_runs_afterwards(const kernels::ReductionRegion& region, Count workers) {
    Count parts = std::min(workers, region.width);
    while (parts > 1 && (region.width % parts != 0 ||
                         region.row_length() / parts % lanes_of(m_rules.input) != 0)) {
      --parts;
    }
    const Count width = region.width / parts;
    for (Count begin = 0; begin < region.width; begin += width) {
      kernels::ReductionRegion part = region.columns({begin, begin + width});
      const kernels::ReductionRegion wide = in_rows_of(part, part.row_length());
      part.partials = reduce_first({wide});
      add(Pass::Second, std::move(part));
    }
    return parts;
  }

  /// For a region of 2 or 3 columns. The first compute set reduces several rows as one row of whole
  /// vectors, and the second finishes each column.
  Count widen(const kernels::ReductionRegion& region, Count workers) {
    constexpr Count least_rows_per_group = 4;
    const kernels::ReductionRegion wide =
        in_rows_of(region, widened_width(region, m_rules.input).value_or(region.width));
    const Count rows = wide.rows();
    const Count groups =
        std::max(rows > least_rows_per_group * workers ? workers : 1, least_pieces(wide, rows));
    std::vector<Count> group_rows(groups, rows / groups);
    group_rows.back() += rows % groups;
    const kernels::RegularPartials widened = reduce_first(split_rows(wide, group_rows));
    for (Count column = 0; column < region.width; ++column) {
      const kernels::RegularPartials rest{widened.variable, column,
                                          groups * wide.width / region.width, region.width};
      add(Pass::Second, {region.output, region.output_offset + column, 1, 1, rest});
    }
    return groups;
  }

  /// Has one worker reduce each piece, in the first compute set, into a row of new partials.
  /// Returns those rows.
  kernels::RegularPartials reduce_first(Regions pieces) {
    const Count width = pieces.front().width;
    const bool packed = width == 1 || width % lanes_of(m_rules.input) == 0;
    const Count stride = packed ? width : round_up(width, elements_per_vector(m_rules.partials));
    const kernels::RegularPartials rows{m_new_partials(stride * std::ssize(pieces)), 0,
                                        std::ssize(pieces), stride};
    Count offset = 0;
    for (kernels::ReductionRegion& piece : pieces) {
      piece.output = rows.variable;
      piece.output_offset = std::exchange(offset, offset + stride);
      add(Pass::First, std::move(piece));
    }
    return rows;
  }

  /// Has idle workers share the rows of the slowest regions, if that is quicker. Returns whether it
  /// did.
  bool split_by_rows() {
    std::vector<Count> least;
    least.reserve(m_regions.size());
    for (const kernels::ReductionRegion& region : m_regions) {
      least.push_back(least_pieces(region, splittable_rows(region)));
    }
    const std::vector<Count> pieces = choose_pieces(m_regions, least, m_quota, m_cost_grain);
    if (std::ranges::max(pieces) == 1) {
      return false;
    }
    for (std::size_t i = 0; i < m_regions.size(); ++i) {
      kernels::ReductionRegion& region = m_regions[i];
      if (pieces[i] > 1) {
        const std::vector<Count> rows = piece_rows(region, pieces[i], lanes_of(m_rules.input));
        region.partials = reduce_first(split_rows(region, rows));
        region.inner = 1;
      }
      add(pieces[i] > 1 ? Pass::Second : Pass::Only, std::move(region));
    }
    return true;
  }

  /// Gives each remaining region to one worker.
  void distribute() {
    const Count workers = std::min(m_quota, std::ssize(m_regions));
    const std::size_t first = m_shares.size();
    m_shares.resize(first + workers, {Pass::Only, {}});
    std::vector<Count> costs;
    costs.reserve(m_regions.size());
    for (const kernels::ReductionRegion& region : m_regions) {
      costs.push_back(rough_cost(region, m_cost_grain));
    }
    const std::vector<Count> worker_of = are_about_equal(costs)
                                             ? in_even_blocks(std::ssize(costs), workers)
                                             : to_least_loaded(costs, workers);
    for (std::size_t i = 0; i < m_regions.size(); ++i) {
      m_shares[first + worker_of[i]].regions.push_back(std::move(m_regions[i]));
    }
  }

  Regions m_regions;
  const SharingRules& m_rules;
  const std::function<VariableId(Count)>& m_new_partials;
  Count m_quota;
  Count m_cost_grain;
  std::vector<Share> m_shares;
};

}  // namespace

Count worker_quota(Count members, Count requests, Count groups, Count workers) {
  constexpr Count crowded_quota = 2;
  return groups > workers ? std::min(crowded_quota, workers)
                          : ceil_div(workers * members, requests);
}

std::vector<Share> share_work(std::vector<kernels::ReductionRegion> regions,
                              const SharingRules& rules,
                              const std::function<VariableId(Count)>& new_partials) {
  if (rules.cut_columns) {
    regions = cut_by_column(std::move(regions), rules);
  }
  return WorkSplitter(std::move(regions), rules, new_partials).run();
}

}  // namespace tilesim::compiler::reduction
