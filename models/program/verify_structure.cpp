#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "models/core/errors.hpp"
#include "models/core/parallel.hpp"
#include "models/program/verifier.hpp"

namespace tilesim {
namespace {

/// The rule that a region breaks, or null.
const char* operand_fault(const Variable& variable, TileId tile, const Region& region) {
  if (variable.tile != tile) {
    return "lies on another tile";
  }
  const bool ascends = std::ranges::all_of(
      region.loops, [](const Loop& loop) { return loop.count > 0 && loop.stride >= 0; });
  if (!ascends || region.run <= 0 || region.offset < 0 || region.end() > variable.elements) {
    return "is used out of bounds";
  }
  return nullptr;
}

/// Verifies one statement's action.
class ActionVerifier {
 public:
  ActionVerifier(const Program& program, const Statement& statement)
      : m_program(program), m_statement(statement), m_tiles(program[statement.tiles]) {}

  void run() const {
    const Action& action = m_program[m_statement.action];
    if (const auto* exchange = std::get_if<Exchange>(&action.content)) {
      for (const Message& message : exchange->messages()) {
        if (message.receiver_count == 1 && message.region_count == 1) {
          verify_simple_message(*exchange, message);
        } else {
          verify_message(*exchange, message);
        }
      }
      return;
    }
    const auto* compute = std::get_if<Compute>(&action.content);
    for_each_access(action, [&](TileId tile, const Region& region, Access) {
      verify_operand(tile, region);
      ensure(compute != nullptr || m_tiles.contains(tile),
             "a transfer leaves its statement's tile set");
    });
    if (compute != nullptr) {
      verify_launches(compute->launches);
    }
  }

 private:
  /// The size of the regions at one end of a message.
  struct Length {
    Count bytes = 0;
    Count words = 0;
  };

  [[noreturn]] void report(TileId tile, VariableId variable, const char* fault) const {
    throw InternalError(fmt::format("on tile {}, '{}' {}", index(tile),
                                    m_program[storage_of(variable)].text(), fault));
  }

  /// Returns the type of the region's elements.
  ElementType verify_operand(TileId tile, const Region& region) const {
    const VariableId id = m_statement.actual(region.variable);
    const Variable& variable = m_program[id];
    if (const char* fault = operand_fault(variable, tile, region)) {
      report(tile, id, fault);
    }
    return variable.type;
  }

  void verify_part(const Message& message, TileId tile, const Region& region,
                   Length& length) const {
    const ElementType type = verify_operand(tile, region);
    const bool travels_in_words = region.loops.empty() ? region.starts_aligned(type, word_bytes)
                                                       : region.is_whole(type, word_bytes);
    ensure(travels_in_words, "a message's data do not lie in whole words");
    ensure(!message.double_words || region.is_whole(type, vector_word_bytes),
           "a message claims an alignment that its data lack");
    const Count bytes = bytes_of(type, region.elements()).count();
    length.bytes += bytes;
    length.words += ceil_div(bytes, word_bytes);
  }

  static void verify_length(const Message& message, Length length) {
    ensure(message.region_count == 0 ||
               (length.bytes == message.payload.count() && length.words == message.words),
           "a message's length is not that of its data");
  }

  void verify_ends(TileId sender, std::span<const TileId> receivers) const {
    ensure(!receivers.empty() &&
               std::ranges::adjacent_find(receivers, std::greater_equal{}) == receivers.end(),
           "a message's receivers are missing, repeated or out of order");
    ensure(m_tiles.contains(sender) && m_tiles.contains(receivers.front()) &&
               m_tiles.contains(receivers.back()),
           "a message leaves its statement's tile set");
    ensure(!std::ranges::binary_search(receivers, sender), "a tile sends to itself");
  }

  void verify_receiver(const Exchange& exchange, const Message& message, Count receiver) const {
    Length received;
    exchange.for_each_destination(message, receiver, [&](const Region& region) {
      verify_part(message, exchange.receivers(message)[receiver], region, received);
    });
    verify_length(message, received);
  }

  /// Verifies the later receivers of a message that lands alike. What holds for the first receiver
  /// holds for any other whose variable has the same type and size.
  void verify_targets(const Exchange& exchange, const Message& message) const {
    const std::span<const VariableId> targets = exchange.targets(message);
    const std::span<const TileId> receivers = exchange.receivers(message);
    Variable expected = m_program[m_statement.actual(targets.front())];
    for (Count i = 1; i < std::ssize(targets); ++i) {
      expected.tile = receivers[i];
      if (m_program[m_statement.actual(targets[i])] != expected) [[unlikely]] {
        verify_receiver(exchange, message, i);
      }
    }
  }

  /// Most messages take one region to one tile. This is `verify_message` without its loops.
  [[gnu::flatten]] void verify_simple_message(const Exchange& exchange,
                                              const Message& message) const {
    const TileId receiver = exchange.receivers(message).front();
    verify_ends(message.sender, {&receiver, 1});
    const auto verify_end = [&](TileId tile, const Region& region) {
      Length length;
      verify_part(message, tile, region, length);
      verify_length(message, length);
    };
    verify_end(message.sender, exchange.sources(message).front());
    exchange.for_each_destination(message, 0,
                                  [&](const Region& region) { verify_end(receiver, region); });
  }

  /// It runs for every receiver of every message, so all that it calls is inlined.
  [[gnu::flatten]] void verify_message(const Exchange& exchange, const Message& message) const {
    const std::span<const TileId> receivers = exchange.receivers(message);
    verify_ends(message.sender, receivers);
    Length sent;
    for (const Region& region : exchange.sources(message)) {
      verify_part(message, message.sender, region, sent);
    }
    verify_length(message, sent);
    for (Count i = 0; i < (message.lands_alike ? 1 : message.receiver_count); ++i) {
      verify_receiver(exchange, message, i);
    }
    if (message.lands_alike) {
      verify_targets(exchange, message);
    }
  }

  void verify_launches(std::span<const Launch> launches) const {
    ensure(std::ranges::is_sorted(launches, {}, &Launch::tile),
           "a compute set is not in the order of its tiles");
    ensure(launches.empty() ||
               (m_tiles.contains(launches.front().tile) && m_tiles.contains(launches.back().tile)),
           "a vertex lies outside its statement's tile set");
  }

  const Program& m_program;
  const Statement& m_statement;
  TileSet m_tiles;
};

}  // namespace

void verify_structure(const Program& program, Count tiles) {
  const TileSet chip{TileId{0}, tiles};
  for (const TileSet& set : program.tile_sets) {
    ensure(set.size > 0 && chip.contains(set.first) && chip.contains(set.at(set.size - 1)),
           "a tile set reaches past the chip");
  }
  for (const Storage& storage : program.storages) {
    for (const Variable& variable : *storage.variables) {
      ensure(chip.contains(variable.tile), "a variable lies on a tile that the chip lacks");
    }
  }
  // One statement per action is enough to check, since a builder binds variables only to others of
  // the same tile, type and size.
  std::set<std::pair<ActionId, TileSetId>> seen;
  std::vector<bool> is_first;
  for (const Statement& statement : program.statements) {
    is_first.push_back(seen.emplace(statement.action, statement.tiles).second);
  }
  for_each_in_parallel(std::ssize(program.statements), [&](Count i) {
    const Statement& statement = program.statements[i];
    try {
      if (is_first[i]) {
        ActionVerifier(program, statement).run();
      }
    } catch (const InternalError& error) {
      throw InternalError(fmt::format("in statement '{}': {}", statement.phase, error.what()));
    }
  });
}

}  // namespace tilesim
