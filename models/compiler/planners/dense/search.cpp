#include "models/compiler/planners/dense/search.hpp"

#include <queue>

#include <fmt/core.h>

#include "models/compiler/planners/search_helpers.hpp"
#include "models/core/errors.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler::dense {
namespace {

struct Candidate {
  Cycles cycles;
  Bytes bytes;
  Choice choice;
};

/// A branch-and-bound search for the best few plans within a memory bound. A bound of 0 asks for
/// the least memory.
class Search {
 public:
  Search(const Prices& prices, const Options& options, const Machine& machine, Count tiles,
         Bytes bound, Count wanted)
      : m_product(prices.product()),
        m_options(options),
        m_model(prices),
        m_tiles(tiles),
        m_bound(bound),
        m_wanted(wanted),
        m_best(Better{bound == Bytes(0)}) {
    for (const kernels::ProductKernel& kernel : kernels_for(m_product, machine.tile)) {
      for (const bool swapped : {true, false}) {
        search_groups_and_rows({.swapped = swapped,
                                .kernel = kernel,
                                .row_grain = options.partition ? 1 : prices.row_grain(swapped)});
      }
    }
  }

  Count found() const { return std::ssize(m_best); }
  std::vector<Choice> results() && { return best_first(std::move(m_best)); }

 private:
  /// Orders candidates, best first. The later terms of the key only make ties deterministic.
  struct Better {
    bool memory_first;

    bool operator()(const Candidate& a, const Candidate& b) const { return key(a) < key(b); }
    std::tuple<Count, Cycles, Bytes, bool, kernels::ProductUnit, Count, Split, Count, Count> key(
        const Candidate& plan) const {
      const Choice& choice = plan.choice;
      return {memory_first ? plan.bytes.count() : 0,
              plan.cycles,
              plan.bytes,
              !choice.swapped,
              choice.kernel.unit,
              choice.kernel.column_grain,
              choice.parallel,
              choice.serial_depth,
              choice.serial_columns};
    }
  };

  bool wants_least_memory() const { return m_bound == Bytes(0); }
  bool is_full() const { return found() >= m_wanted; }
  /// A choice that takes more cycles than this cannot be among the best.
  Cycles cycles_to_beat() const {
    return is_full() && !wants_least_memory() ? m_best.top().cycles : Cycles(INT64_MAX);
  }

  /// The partition that the user pinned, in terms of this choice's axes.
  std::optional<Split> pins(const Choice& choice) const {
    if (!m_options.partition) {
      return std::nullopt;
    }
    const auto [m, k, n] = *m_options.partition;
    return Split{0, choice.swapped ? n : m, k, choice.swapped ? m : n};
  }

  void search_groups_and_rows(Choice choice) {
    const Split grains = grains_of(m_product, choice);
    const std::optional<Split> pinned = pins(choice);
    std::vector<Count> row_splits =
        pinned ? std::vector{pinned->rows} : useful_splits(grains.rows, m_tiles);
    m_column_splits =
        pinned ? std::vector{pinned->columns} : useful_splits(grains.columns, m_tiles, true);
    m_depth_splits = pinned ? Interval{pinned->depth, pinned->depth + 1} : Interval{1, m_tiles + 1};
    m_depth_splits.end = std::min(m_depth_splits.end, grains.depth + 1);
    m_serial_depths = useful_splits(grains.depth, most_rounds);
    m_serial_columns = useful_splits(grains.columns, most_rounds);
    // Try balanced splits of rows and columns first. They tend to be good, and so prune the most.
    std::ranges::stable_sort(row_splits, {},
                             [&](Count rows) { return std::max(rows, m_tiles / rows); });
    for (const Count groups : useful_splits(grains.groups, m_tiles)) {
      for (const Count rows : row_splits) {
        if (groups * rows <= m_tiles && rows <= grains.rows) {
          choice.parallel = {groups, rows, 1, 1};
          search_depth_and_columns(choice, grains);
        }
      }
    }
  }

  /// Tries the widest splits first, so that the rest of a branch can be pruned.
  void search_depth_and_columns(Choice choice, const Split& grains) {
    Split& parts = choice.parallel;
    const Count left = m_tiles / (parts.groups * parts.rows);
    const Count deepest = std::min(m_depth_splits.end - 1, left);
    Split own = m_model.grains_on_a_tile(choice);
    for (parts.depth = deepest; parts.depth >= m_depth_splits.begin; --parts.depth) {
      own.depth = ceil_div(grains.depth, parts.depth);
      const Count widest = std::min(left / parts.depth, grains.columns);
      auto split = std::ranges::upper_bound(m_column_splits, widest);
      while (split != m_column_splits.begin()) {
        parts.columns = *--split;
        own.columns = ceil_div(grains.columns, parts.columns);
        if (m_model.least_cycles(choice.kernel, own) <= cycles_to_beat()) {
          search_rounds(choice, grains, own);
        } else if (parts.columns == m_column_splits.back()) {
          return;  // A shallower split cannot be made any wider, and so is beaten too.
        } else {
          break;
        }
      }
    }
  }

  /// Considers a choice, and then the same choice in serial rounds. Rounds add cycles, so they are
  /// tried only to save memory. `own` are the grains of the fullest tile.
  void search_rounds(const Choice& choice, const Split& grains, const Split& own) {
    const std::optional<Cycles> cycles = m_model.cycles_within(choice, own, cycles_to_beat());
    if (!cycles) {
      return;
    }
    if (const std::optional<Bytes> bytes = bytes_within_bound(choice)) {
      keep({*cycles, *bytes, choice});
      if (!wants_least_memory()) {
        return;
      }
    }
    Choice serial = choice;
    for (const Count rounds : std::span(m_serial_depths).subspan(1)) {
      serial.serial_depth = rounds;
      if (rounds * choice.parallel.depth <= grains.depth) {
        consider(serial);
      }
    }
    serial = choice;
    for (const Count rounds : std::span(m_serial_columns).subspan(1)) {
      serial.serial_columns = rounds;
      if (rounds * choice.parallel.columns <= grains.columns) {
        consider(serial);
      }
    }
  }

  std::optional<Bytes> bytes_within_bound(const Choice& choice) const {
    // A firm bound exists to make the whole workload fit, so unevenly stored weights count against
    // it.
    const Bytes bytes =
        m_options.is_bound_firm ? m_model.footprint(choice, m_tiles) : m_model.temp_bytes(choice);
    const bool is_over =
        wants_least_memory() ? is_full() && bytes > m_best.top().bytes : bytes > m_bound;
    return is_over ? std::nullopt : std::optional(bytes);
  }

  void consider(const Choice& choice) {
    if (const std::optional<Bytes> bytes = bytes_within_bound(choice)) {
      const Split own = m_model.grains_on_a_tile(choice);
      if (const std::optional<Cycles> cycles =
              m_model.cycles_within(choice, own, cycles_to_beat())) {
        keep({*cycles, *bytes, choice});
      }
    }
  }

  void keep(const Candidate& candidate) {
    m_best.push(candidate);
    if (found() > m_wanted) {
      m_best.pop();
    }
  }

  const Product& m_product;
  const Options& m_options;
  const Prices& m_model;
  Count m_tiles;
  Bytes m_bound;
  Count m_wanted;
  std::priority_queue<Candidate, std::vector<Candidate>, Better> m_best;

  // The splits to try, for the kernel and the swap being searched.
  Interval m_depth_splits;
  std::vector<Count> m_column_splits;
  std::vector<Count> m_serial_depths;
  std::vector<Count> m_serial_columns;
};

/// The memory bounds to search within, until one has a plan. A bound of 0 asks for the least
/// memory.
std::vector<Bytes> bounds_to_try(const Options& options, Bytes memory) {
  const double proportion = options.memory_proportion;
  if (proportion == 0) {
    return {Bytes(0)};
  }
  const Count first = bytes_allowed(proportion, memory).count();
  if (options.is_bound_firm) {
    return {Bytes(first), Bytes(0)};
  }
  std::vector<Bytes> bounds;
  for (Bytes bound(std::max<Count>(first, 1)); bound < memory; bound = bound * 2) {
    bounds.push_back(bound);
  }
  bounds.insert(bounds.end(), {memory, Bytes(INT64_MAX)});
  return bounds;
}

}  // namespace

std::vector<kernels::ProductKernel> kernels_for(const Product& product,
                                                const TileParameters& tile) {
  std::vector kernels{kernels::ProductKernel::of(kernels::ProductUnit::Matrix, product.input,
                                                 product.partials, tile)};
  kernels.front().weight_ports = product.options.wide_weight_loads ? 2 : 1;
  while (const std::optional<kernels::ProductKernel> narrower = kernels.back().narrower()) {
    kernels.push_back(*narrower);
  }
  if (product.input != ElementType::Fp8) {
    kernels.push_back(kernels::ProductKernel::of(kernels::ProductUnit::Vector, product.input,
                                                 product.partials, tile));
  }
  return kernels;
}

std::vector<Choice> best_choices(const Prices& prices, const Options& options,
                                 const Machine& machine, Count tiles, Count count) {
  const Product& product = prices.product();
  for (const Bytes bound : bounds_to_try(options, machine.tile.memory)) {
    Search search(prices, options, machine, tiles, bound, count);
    if (search.found() > 0) {
      return std::move(search).results();
    }
  }
  throw InputError(
      fmt::format("partition {} cannot be dealt from m = {}, k = {}, n = {} on {}",
                  bracketed(options.partition.value()), product.m, product.k, product.n,
                  counted(tiles, "tile")),
      "keep its product within the tiles, and leave each part a row, a column and 8 bytes of k");
}

}  // namespace tilesim::compiler::dense
