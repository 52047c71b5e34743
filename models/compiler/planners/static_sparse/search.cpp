#include "models/compiler/planners/static_sparse/search.hpp"

#include <fmt/core.h>

#include "models/compiler/planners/plan_rank.hpp"
#include "models/compiler/planners/search_helpers.hpp"
#include "models/core/wording.hpp"

namespace tilesim::compiler::static_sparse {
namespace {

// The limits of PopLibs's search.
constexpr Count most_parts = 32;
constexpr Count most_bands = 128;

struct Candidate {
  Split split;
  Price price;
};

class Search {
 public:
  Search(const sparse::Layer& layer, const Matrix& matrix, const Machine& machine)
      : m_layer(layer), m_matrix(matrix), m_machine(machine), m_pricer(layer, matrix, machine) {}

  PricedPartition pinned(Split split) const {
    std::optional<PricedPartition> found = priced(split);
    if (!found) {
      throw InputError(
          fmt::format("partition [{}, {}] leaves a part or a band without batch or tiles, or a "
                      "band too wide for 16-bit offsets",
                      split.parts, split.bands),
          "leave it out, and see the plan that is chosen")
          .as_lacking_plan();
    }
    return std::move(*found);
  }

  PricedPartition ranked(const sparse::Options& options) const {
    std::vector<Candidate> candidates = all_candidates();
    const Bytes bound = bound_for(options, candidates);
    std::erase_if(candidates, [&](const Candidate& one) { return one.price.temp_bytes > bound; });
    if (options.rank >= std::ssize(candidates)) {
      refuse_plan_rank(options.rank, std::ssize(candidates));
    }
    std::ranges::stable_sort(candidates, {},
                             [](const Candidate& one) { return one.price.total(); });
    return pinned(candidates[options.rank].split);
  }

 private:
  std::optional<PricedPartition> priced(Split split) const {
    std::optional<std::vector<Part>> parts =
        parts_of(m_layer.size.z, lanes_of(m_layer.data), split.parts, m_machine.tiles);
    if (!parts) {
      return std::nullopt;
    }
    Partition partition{split, std::move(*parts), bands_of(m_matrix, split.bands)};
    const std::optional<Price> price = m_pricer.price(partition);
    return price ? std::optional(PricedPartition{std::move(partition), *price}) : std::nullopt;
  }

  std::vector<Candidate> all_candidates() const {
    const Count pairs = std::max<Count>(m_machine.tiles / 2, 1);
    const Count columns_per_band = m_layer.block == 1 ? 1 : lanes_of(m_layer.data);
    const Count bands =
        std::clamp<Count>(ceil_div(m_matrix.unpruned_columns, columns_per_band), 1, most_bands);
    std::vector<Candidate> candidates;
    for (Split split; split.parts <= most_parts; ++split.parts) {
      for (split.bands = 1; split.bands <= std::min(bands, pairs / split.parts); ++split.bands) {
        if (const std::optional<PricedPartition> found = priced(split)) {
          candidates.push_back({split, found->price});
        }
      }
    }
    return candidates;
  }

  /// The bound on temporaries, which at least one candidate meets.
  Bytes bound_for(const sparse::Options& options, std::span<const Candidate> candidates) const {
    if (candidates.empty()) {
      throw InputError(fmt::format("no static plan on {} keeps its offsets within 16 bits",
                                   counted(m_machine.tiles, "tile")),
                       "use a smaller batch, larger blocks or more tiles, or leave static out")
          .as_capacity_error();
    }
    const auto bytes = [](const Candidate& one) { return one.price.temp_bytes; };
    const Bytes least = bytes(std::ranges::min(candidates, {}, bytes));
    if (options.memory_proportion <= sparse::least_memory_proportion) {
      return least;
    }
    const Bytes allowed = bytes_allowed(options.memory_proportion, m_machine.tile.memory);
    if (least > allowed) {
      throw InputError(
          fmt::format(
              "the smallest static plan needs {} of a tile, and memory_proportion allows {}",
              counted(least.count(), "byte"), with_commas(allowed.count())),
          least <= m_machine.tile.memory ? "raise memory_proportion"
                                         : "use a smaller batch, or more tiles")
          .as_capacity_error();
    }
    return allowed;
  }

  const sparse::Layer& m_layer;
  const Matrix& m_matrix;
  const Machine& m_machine;
  Pricer m_pricer;
};

}  // namespace

PricedPartition choose_partition(const sparse::Layer& layer, const sparse::Options& options,
                                 const Matrix& matrix, const Machine& machine) {
  const Search search(layer, matrix, machine);
  if (!options.partition) {
    return search.ranked(options);
  }
  if (options.rank > 0) {
    refuse_plan_rank(options.rank, 1);
  }
  return search.pinned({.parts = options.partition->z, .bands = options.partition->y});
}

}  // namespace tilesim::compiler::static_sparse
