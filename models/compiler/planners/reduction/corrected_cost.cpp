#include <map>

#include "models/compiler/planners/corrected_prices.hpp"
#include "models/compiler/planners/reduction/round_prices.hpp"

namespace tilesim::compiler::reduction {
namespace {

/// The corrected price of the rounds. Between two syncs each tile goes at its own pace, so a step
/// costs what it adds to the slowest tile's time.
class CorrectedRounds {
 public:
  CorrectedRounds(const Plan& plan, const Machine& machine, Breakdown& cycles)
      : m_plan(plan),
        m_machine(machine),
        m_prices(machine),
        m_cycles(cycles),
        m_clocks(machine.tiles) {}

  void add(const Round& round) {
    add_moves(round);
    add_copies(tally_of(round.gathers), round);
    add_compute_set(round);
    add_copies(tally_of(round.scatters), round);
  }

 private:
  using Tally = std::map<TileId, CorrectedPrices::Copies>;

  /// Adds the copy between `region` and `other` to the tally of the tile that holds `region`.
  void count(Tally& tally, const Region& region, const Region& other) const {
    const PlanVariable& variable = m_plan[region.variable];
    CorrectedPrices::Copies& copies = tally[variable.tile];
    ++copies.descriptors;
    copies.runs += std::max(region.runs(), other.runs());
    const bool is_aligned = region.starts_aligned(variable.type, vector_word_bytes) &&
                            other.starts_aligned(variable.type, vector_word_bytes);
    const Count run = std::min(region.run, other.run);
    const Count lanes = elements_per_vector(variable.type);
    // Even in an aligned run, the elements after the last whole vector are copied singly.
    const Count in_tails = region.elements() / run * (run % lanes);
    const Count misaligned = is_aligned ? in_tails : region.elements();
    copies.aligned += bytes_of(variable.type, region.elements() - misaligned);
    copies.misaligned_elements += misaligned;
  }

  Tally tally_of(std::span<const Copy> copies) const {
    Tally tally;
    for (const Copy& copy : copies) {
      count(tally, copy.from, copy.to);
    }
    return tally;
  }

  /// Whether a region must be copied into a contiguous, aligned buffer to be exchanged.
  bool needs_packing(const Region& region) const {
    const ElementType type = m_plan[region.variable].type;
    return !region.starts_aligned(type, word_bytes) ||
           (region.runs() > 1 && !m_prices.fabric().sends_runs_of(bytes_of(type, region.run)));
  }

  void add_moves(const Round& round) {
    Tally before;
    Tally after;
    std::optional<Cycles> latency;
    for (const auto& [from, to, is_padded] : round.moves) {
      const Region packed{from.variable, 0, from.elements()};
      const TileId sender = m_plan[from.variable].tile;
      const TileId receiver = m_plan[to.variable].tile;
      const bool stays = sender == receiver;
      if (!stays) {
        latency =
            std::max(latency.value_or(Cycles(0)), m_prices.fabric().latency(sender, receiver));
      }
      if (!stays && needs_packing(from)) {
        count(before, from, packed);
      }
      if (stays || needs_packing(to)) {
        count(after, to, stays ? from : packed);
      }
    }
    add_copies(before, round);
    if (latency) {
      exchange_price(m_plan, round, m_machine).add_to(m_cycles, round.exchange_phase(), *latency);
      std::ranges::fill(m_clocks, m_latest);
    }
    add_copies(after, round);
  }

  void add_compute_set(const Round& round) {
    const TilePrices& tile = m_prices.tile();
    const Cycles overhead = library_overhead(round, tile);
    std::map<TileId, Cycles> by_tile;
    for_each_tile(round, [&](std::span<const Task* const> tasks) {
      const Count slowest = slowest_worker_of(tasks, tile, CostModel::Corrected);
      const Count started = std::min(std::ssize(tasks), tile.workers());
      by_tile[tasks.front()->tile] = overhead + tile.worker_vertices(slowest, started);
    });
    advance(by_tile, round.compute_phase(), Activity::Kernels);
  }

  void add_copies(const Tally& tally, const Round& round) {
    std::map<TileId, Cycles> by_tile;
    for (const auto& [tile, copies] : tally) {
      by_tile[tile] = m_prices.copying(copies);
    }
    advance(by_tile, round.copy_phase(), Activity::Rearranging);
  }

  /// Moves the tiles' clocks on, and charges a phase for the delay to the slowest tile.
  void advance(const std::map<TileId, Cycles>& by_tile, const std::string& phase,
               Activity activity) {
    const Cycles before = m_latest;
    for (const auto& [tile, cycles] : by_tile) {
      m_clocks[index(tile)] += cycles;
      m_latest = std::max(m_latest, m_clocks[index(tile)]);
    }
    if (!by_tile.empty()) {
      m_cycles.add(phase, activity, m_latest - before);
    }
  }

  const Plan& m_plan;
  const Machine& m_machine;
  CorrectedPrices m_prices;
  Breakdown& m_cycles;
  std::vector<Cycles> m_clocks;  ///< Each tile's time so far, without the exchanges.
  Cycles m_latest;               ///< The slowest tile's time.
};

}  // namespace

Breakdown corrected_cycles(const Plan& plan, const Machine& machine) {
  Breakdown cycles;
  CorrectedRounds rounds(plan, machine, cycles);
  for (const Round& round : plan.rounds) {
    rounds.add(round);
  }
  return cycles;
}

}  // namespace tilesim::compiler::reduction
