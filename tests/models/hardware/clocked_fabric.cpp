#include <algorithm>
#include <set>

#include "tests/models/hardware/clocked_twin.hpp"

namespace tilesim {
namespace {

Count word_latency(const Machine& machine, Count from, Count to) {
  const ExchangeParameters& fabric = machine.exchange;
  const Count height = (machine.tiles + fabric.columns - 1) / fabric.columns;
  const auto place = [&](Count id) {
    return std::min(id / height, fabric.columns - 1 - id / height);
  };
  return fabric.base_latency.count() +
         to % height / fabric.tiles_per_group * fabric.group_latency.count() +
         std::abs(place(from) - place(to)) * fabric.column_latency.count();
}

bool goes_in_pairs(const Machine& machine, const Message& message, std::set<Count> receivers) {
  const Count sender = index(message.sender);
  const bool may = message.double_words && machine.exchange.tiles_per_bus == 2 &&
                   receivers.size() > 1 && (sender ^ 1) < machine.tiles;
  return may && std::ranges::all_of(receivers, [&](Count receiver) {
           return receivers.contains(receiver ^ 1) || (receiver ^ 1) == sender;
         });
}

/// Whether a port is in use, clock by clock.
class ClockedPort {
 public:
  /// Messages use a port in the program's order, so one cannot slip into an earlier hole.
  bool is_free_from(Count clock) const { return m_busy.lower_bound(clock) == m_busy.end(); }
  void use(Count clock) { m_busy.insert(clock); }

 private:
  std::set<Count> m_busy;
};

}  // namespace

std::vector<Count> clock_exchange(const Exchange& exchange, const Machine& machine) {
  std::vector<ClockedPort> sending(machine.tiles);
  std::vector<ClockedPort> receiving(machine.tiles);
  std::vector<Count> last_word(machine.tiles, -1);
  const auto keep = [&](Count id, Count until) { last_word[id] = std::max(last_word[id], until); };

  std::vector<Message> messages;
  exchange.for_each_in_sending_order([&](const Message& message) { messages.push_back(message); });
  for (const Message& message : messages) {
    const Count sender = index(message.sender);
    std::set<Count> receivers;
    keep(sender, 0);
    for (const TileId receiver : exchange.receivers(message)) {
      receivers.insert(index(receiver));
      keep(index(receiver), 0);
    }
    const bool paired = goes_in_pairs(machine, message, receivers);
    const Count lender = paired ? sender ^ 1 : sender;
    const auto can_start = [&](Count clock) {
      return sending[sender].is_free_from(clock) && sending[lender].is_free_from(clock) &&
             std::ranges::all_of(receivers, [&](Count id) {
               return receiving[id].is_free_from(clock + word_latency(machine, sender, id));
             });
    };
    Count clock = 0;
    while (!can_start(clock)) {
      ++clock;
    }
    for (Count left = 4 * message.words; left > 0; ++clock) {
      left -= machine.exchange.bytes_per_cycle * (paired ? 2 : 1);
      sending[sender].use(clock);
      sending[lender].use(clock);
      keep(sender, clock + 1);
      for (const Count id : receivers) {
        receiving[id].use(clock + word_latency(machine, sender, id));
        keep(id, clock + word_latency(machine, sender, id) + 1);
      }
    }
  }
  return last_word;
}

}  // namespace tilesim
