#include "models/compiler/ops/exchange.hpp"

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "sim/input/ops/table.hpp"

namespace tilesim::input {
namespace {

constexpr Bounds message_size{0, Count{1} << 40};

Bytes read_bytes(const Field& owner) {
  const Field field = owner.require("bytes", "give the size of a message, as in bytes: 1024");
  return Bytes(read_quantity(field, Dimension::Size, message_size));
}

compiler::RawMessage read_message(const Field& message, Count tiles) {
  message.allow_only({"from", "to", "bytes"});
  const auto tile_of = [&](const Field& field) {
    return id_at<TileId>(field.integer(0, tiles - 1));
  };
  const Field to = message.require("to", "list the receivers, as in to: [1, 2]");
  std::vector<TileId> receivers;
  for (const Field& item : to.items()) {
    receivers.push_back(tile_of(item));
  }
  std::ranges::sort(receivers);
  if (receivers.empty()) {
    to.refuse("there is no receiver", "list one or more tiles");
  }
  if (const auto twice = std::ranges::adjacent_find(receivers); twice != receivers.end()) {
    to.refuse(fmt::format("tile {} is listed twice", index(*twice)), "list it once");
  }
  return {tile_of(message.require("from", "give the sender, as in from: 0")), std::move(receivers),
          read_bytes(message)};
}

std::vector<Count> read_chips(const Field& op) {
  const std::optional<Field> listed = op.find("chips");
  if (!listed) {
    return {};
  }
  if (const std::optional<Field> own = op.find("chip")) {
    own->refuse("it has no meaning beside 'chips'", "leave one of the two out");
  }
  std::vector<Count> chips;
  for (const Field& item : listed->items()) {
    const Count chip = item.integer(0, limits::chips - 1);
    if (std::ranges::count(chips, chip) > 0) {
      item.refuse(fmt::format("chip {} is listed twice", chip), "list it once");
    }
    chips.push_back(chip);
  }
  if (chips.empty()) {
    listed->refuse("there is no chip", "list one or more chips, or leave the key out");
  }
  return chips;
}

compiler::TrafficPattern read_pattern(const Field& op, const ReadContext& context) {
  using Pattern = compiler::TrafficPattern;
  const Field name = op.require("pattern", "give either a pattern or a list of messages");
  const std::optional<Field> tiles = op.find("tiles");
  const Pattern pattern{name.enumerator<Pattern::Kind>(Pattern::names),
                        tiles ? tiles->integer(1, context.tiles) : context.tiles, read_bytes(op),
                        context.seed, read_chips(op)};
  if (pattern.kind == Pattern::Kind::Mirror && pattern.chips.empty()) {
    name.refuse("mirror pairs the chips of a list", "list them, as in chips: [0, 1]");
  }
  const Count ends = pattern.tiles * std::max<Count>(std::ssize(pattern.chips), 1);
  const Count messages = pattern.kind == Pattern::Kind::AllToAll ? ends * (ends - 1) : ends;
  if (messages > limits::parts_of_one_op) {
    name.refuse(fmt::format("{} on {} is past the limit of {} messages", name.text(),
                            counted(ends, "tile"), with_commas(limits::parts_of_one_op)),
                "set the op's tiles to fewer");
  }
  return pattern;
}

compiler::SharedOperation read_exchange(const Field& op, const ReadContext& context) {
  const std::optional<Field> listed = op.find("messages");
  if (!listed) {
    return compiler::make_operation(compiler::RawExchangeAttributes{read_pattern(op, context)},
                                    context.inputs);
  }
  for (const char* key : {"pattern", "bytes", "tiles", "chips"}) {
    if (const std::optional<Field> other = op.find(key)) {
      other->refuse("it has no meaning beside 'messages'", "leave one of the two out");
    }
  }
  std::vector<compiler::RawMessage> messages;
  for (const Field& message : listed->items()) {
    messages.push_back(read_message(message, context.tiles));
  }
  return compiler::make_operation(compiler::RawExchangeAttributes{std::move(messages)},
                                  context.inputs);
}

}  // namespace

OpKind exchange_kind() {
  return {.name = "exchange",
          .keys = {"messages", "pattern", "bytes", "tiles", "chips"},
          .input_count = {0, 0},
          .results = {},
          .read = read_exchange};
}

}  // namespace tilesim::input
