#include "models/compiler/passes/chain_cutter.hpp"

#include <numeric>

namespace tilesim::compiler {
namespace {

/// The memory that a stretch of items needs. The stretch can grow at either end.
class StretchMemory {
 public:
  StretchMemory(const OpChain& chain, Count requests, Count start)
      : m_chain(chain), m_requests(requests), m_items{start, start} {}

  void grow_to(Count cut) {
    while (m_items.end < cut) {
      add(m_chain[m_items.end], m_items.end > m_items.begin && m_chain[m_items.end].cut.is_allowed);
      ++m_items.end;
    }
    while (m_items.begin > cut) {
      add(m_chain[m_items.begin - 1], !m_items.empty() && m_chain[m_items.begin].cut.is_allowed);
      --m_items.begin;
    }
  }

  /// Whether the stretch fits. The crowding factors are only a guess, so they never rule out a
  /// stretch that cannot be divided.
  bool fits_in(double room) const {
    return m_counted.total() <= room && (m_crowded.total() <= room || !m_is_divisible);
  }

  /// The bytes of its inputs that a stage keeps for recomputation. They may fall as the stretch
  /// grows towards the chain's start.
  double kept_inputs() const {
    return static_cast<double>(m_chain[m_items.begin].cut.kept.count()) *
           static_cast<double>(m_requests);
  }

  ChipShare share_of(double room) const {
    return {m_items, (m_crowded.total() + kept_inputs()) / room, m_is_divisible};
  }

 private:
  struct Need {
    double resident = 0;
    double working = 0;

    void add(double more_resident, double own_working) {
      resident += more_resident;
      working = std::max(working, own_working);
    }
    double total() const { return resident + working; }
  };

  bool contains(std::optional<Count> item) const {
    return item && m_items.begin <= *item && *item < m_items.end;
  }

  void add(const ChainItem& item, bool passes_cut) {
    double resident = 0;
    for (const ResidentUse& use : item.residents) {
      if (!contains(use.previous_reader) && !contains(use.next_reader)) {
        const Count copies = use.is_per_request ? m_requests : 1;
        resident += static_cast<double>(use.bytes.count()) * static_cast<double>(copies);
      }
    }
    const auto working = static_cast<double>(item.working.count());
    m_counted.add(resident, working);
    m_crowded.add(resident * item.crowding, working * item.crowding);
    m_is_divisible = m_is_divisible || passes_cut;
  }

  const OpChain& m_chain;
  Count m_requests;
  Interval m_items;
  Need m_counted;
  Need m_crowded;
  bool m_is_divisible = false;
};

Cycles time_between(Cycles a, Cycles b) {
  return std::max(a, b) - std::min(a, b);
}

}  // namespace

ChainCutter::ChainCutter(const OpChain& chain, CutTarget target, const ChainCut& worst)
    : m_chain(chain), m_target(std::move(target)) {
  Cycles time;
  for (Count item = 0; item < std::ssize(chain); ++item) {
    const ChainCut& cut = chain[item].cut;
    if (item == 0 ||
        (cut.is_allowed && cut.repeats <= worst.repeats && cut.crossing <= worst.crossing)) {
      m_cuts.push_back(item);
      m_times.push_back(time);
    }
    time += chain[item].time;
  }
  m_cuts.push_back(std::ssize(chain));
  m_times.push_back(time);
  find_windows();
}

void ChainCutter::find_windows() {
  const Count chips = m_target.chips;
  m_windows.assign(chips + 1, {0, blocks()});
  m_windows.front().latest = 0;
  m_windows.back().earliest = blocks();
  for (Count item = 0, block = 0; item < std::ssize(m_target.pins); ++item) {
    block += m_cuts[block + 1] == item ? 1 : 0;
    if (const std::optional<Count> chip = m_target.pins[item]; chip && *chip < chips) {
      m_windows[*chip].latest = std::min(m_windows[*chip].latest, block);
      m_windows[*chip + 1].earliest = std::max(m_windows[*chip + 1].earliest, block + 1);
    }
  }
  // Each chip needs a block.
  for (Count chip = 1; chip <= chips; ++chip) {
    m_windows[chip].earliest = std::max(m_windows[chip].earliest, m_windows[chip - 1].earliest + 1);
  }
  for (Count chip = chips - 1; chip >= 0; --chip) {
    m_windows[chip].latest = std::min(m_windows[chip].latest, m_windows[chip + 1].latest - 1);
  }
}

bool ChainCutter::has_stretch_for_each() const {
  return std::ranges::all_of(m_windows,
                             [](Window window) { return window.earliest <= window.latest; });
}

Count ChainCutter::reach(Count chip, Count from, Count direction, Cycles time) const {
  StretchMemory memory(m_chain, m_target.in_flight_on(chip), m_cuts[from]);
  Count reached = from;
  for (Count next = from + direction; next >= 0 && next <= blocks(); next += direction) {
    memory.grow_to(m_cuts[next]);
    if (time_between(m_times[from], m_times[next]) > time || !memory.fits_in(m_target.room)) {
      break;
    }
    if (memory.fits_in(m_target.room - memory.kept_inputs())) {
      reached = next;
    }
  }
  return reached;
}

std::optional<std::vector<Count>> ChainCutter::earliest_cuts(Cycles time) const {
  if (!has_stretch_for_each()) {
    return std::nullopt;
  }
  std::vector<Count> cuts(m_windows.size(), blocks());
  Count reached = blocks();
  for (Count chip = m_target.chips - 1; chip >= 0; --chip) {
    // Once a chip reaches the chain's start, so does any earlier chip, unless that holds more
    // requests.
    if (reached > 0 || m_target.in_flight_on(chip) > m_target.in_flight_on(chip + 1)) {
      reached = reach(chip, cuts[chip + 1], -1, time);
    }
    cuts[chip] = std::max(reached, m_windows[chip].earliest);
    if (cuts[chip] == cuts[chip + 1] || cuts[chip] > m_windows[chip].latest) {
      return std::nullopt;
    }
  }
  return cuts;
}

Cycles ChainCutter::least_time() const {
  constexpr Count precision = 1000;
  Count too_little = m_times.back().count() / m_target.chips - 1;
  Count enough = m_times.back().count();
  while (enough - too_little > 1 + enough / precision) {
    const Count middle = std::midpoint(too_little, enough);
    if (earliest_cuts(Cycles(middle))) {
      enough = middle;
    } else {
      too_little = middle;
    }
  }
  return Cycles(enough);
}

Count ChainCutter::most_even_cut(Count from, Window window, Count chips_left) const {
  const Cycles even = m_times[from] + Cycles((m_times.back() - m_times[from]).count() / chips_left);
  const auto badness = [&](Count cut) {
    return std::pair(time_between(m_times[cut], even), m_chain[m_cuts[cut]].cut.crossing);
  };
  Count best = window.earliest;
  for (Count cut = best + 1; cut <= window.latest; ++cut) {
    best = badness(cut) < badness(best) ? cut : best;
  }
  return best;
}

std::vector<ChipShare> ChainCutter::shares(Cycles time) const {
  const std::vector<Count> earliest = earliest_cuts(time).value();
  std::vector<ChipShare> found;
  for (Count chip = 0, begin = 0; chip < m_target.chips; ++chip) {
    const Window ends{std::max(earliest[chip + 1], begin + 1),
                      std::min(reach(chip, begin, 1, time), m_windows[chip + 1].latest)};
    const Count end = most_even_cut(begin, ends, m_target.chips - chip);
    StretchMemory memory(m_chain, m_target.in_flight_on(chip), m_cuts[begin]);
    memory.grow_to(m_cuts[end]);
    found.push_back(memory.share_of(m_target.room));
    begin = end;
  }
  return found;
}

}  // namespace tilesim::compiler
