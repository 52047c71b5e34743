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

/// Adds up the regions at one end of a message.
class Payload {
 public:
  Payload(const Program& program, const Statement& statement, const Message& message)
      : m_program(program), m_statement(statement), m_message(message) {}

  void add(const Region& region) {
    const ElementType type = m_program[m_statement.actual(region.variable)].type;
    const bool travels_in_words = region.loops.empty() ? region.starts_aligned(type, word_bytes)
                                                       : region.is_whole(type, word_bytes);
    ensure(travels_in_words, "a message's data do not lie in whole words");
    ensure(!m_message.double_words || region.is_whole(type, vector_word_bytes),
           "a message claims an alignment that its data lack");
    const Bytes bytes = bytes_of(type, region.elements());
    m_bytes += bytes;
    m_words += ceil_div(bytes.count(), word_bytes);
  }

  void verify_length() const {
    ensure(
        m_message.region_count == 0 || (m_bytes == m_message.payload && m_words == m_message.words),
        "a message's length is not that of its data");
  }

 private:
  const Program& m_program;
  const Statement& m_statement;
  const Message& m_message;
  Bytes m_bytes;
  Count m_words = 0;
};

void verify_messages(const Program& program, const Statement& statement, const Exchange& exchange) {
  const TileSet tiles = program[statement.tiles];
  for (const Message& message : exchange.messages()) {
    const std::span<const TileId> receivers = exchange.receivers(message);
    ensure(!receivers.empty() &&
               std::ranges::adjacent_find(receivers, std::greater_equal{}) == receivers.end(),
           "a message's receivers are missing, repeated or out of order");
    ensure(tiles.contains(message.sender) && tiles.contains(receivers.front()) &&
               tiles.contains(receivers.back()),
           "a message leaves its statement's tile set");
    ensure(!std::ranges::binary_search(receivers, message.sender), "a tile sends to itself");
    Payload sent(program, statement, message);
    for (const Region& region : exchange.sources(message)) {
      sent.add(region);
    }
    sent.verify_length();
    for (Count i = 0; i < message.receiver_count; ++i) {
      Payload received(program, statement, message);
      exchange.for_each_destination(message, i,
                                    [&](const Region& region) { received.add(region); });
      received.verify_length();
    }
  }
}

void verify_launches(const Compute& compute, TileSet tiles) {
  ensure(std::ranges::is_sorted(compute.launches, {}, &Launch::tile),
         "a compute set is not in the order of its tiles");
  ensure(compute.launches.empty() || (tiles.contains(compute.launches.front().tile) &&
                                      tiles.contains(compute.launches.back().tile)),
         "a vertex lies outside its statement's tile set");
}

void verify_action(const Program& program, const Statement& statement) {
  const Action& action = program[statement.action];
  for_each_access(action, [&](TileId tile, const Region& region, Access) {
    const VariableId variable = statement.actual(region.variable);
    if (const char* fault = operand_fault(program[variable], tile, region)) {
      throw InternalError(fmt::format("on tile {}, '{}' {}", index(tile),
                                      program[storage_of(variable)].text(), fault));
    }
  });
  if (const auto* exchange = std::get_if<Exchange>(&action.content)) {
    verify_messages(program, statement, *exchange);
  } else if (const auto* compute = std::get_if<Compute>(&action.content)) {
    verify_launches(*compute, program[statement.tiles]);
  } else {
    for_each_access(action, [&](TileId tile, const Region&, Access) {
      ensure(program[statement.tiles].contains(tile), "a transfer leaves its statement's tile set");
    });
  }
}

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
        verify_action(program, statement);
      }
    } catch (const InternalError& error) {
      throw InternalError(fmt::format("in statement '{}': {}", statement.phase, error.what()));
    }
  });
}

}  // namespace tilesim
