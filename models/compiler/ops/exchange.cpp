#include <numeric>

#include <fmt/core.h>

#include "models/compiler/builder/router.hpp"
#include "models/compiler/ops/table.hpp"
#include "models/core/limits.hpp"
#include "models/fabric/waves.hpp"
#include "models/settings/quantity.hpp"

// Raw traffic, for measuring the fabric. Its messages carry no tensor and need no buffers.
namespace tilesim {
namespace {

constexpr Bounds message_size{0, Count{1} << 40};

enum class Pattern : std::uint8_t { Broadcast, Gather, Scatter, AllToAll, Permutation };

class RawExchange final : public Operation {
 public:
  struct OwnCopy {
    TileId tile;
    Bytes bytes;
  };

  /// `receivers` ascend. What a tile addresses to itself is a copy, not a message.
  void add(TileId sender, std::vector<TileId> receivers, Bytes bytes) {
    if (std::erase(receivers, sender) > 0 && bytes > Bytes(0)) {
      m_own_copies.push_back({sender, bytes});
    }
    if (!receivers.empty()) {
      m_exchange.add({.sender = sender,
                      .payload = bytes,
                      .words = ceil_div(bytes.count(), word_bytes),
                      .double_words = bytes.count() % vector_word_bytes == 0},
                     receivers);
    }
  }

  const Exchange& exchange() const { return m_exchange; }
  const std::vector<OwnCopy>& own_copies() const { return m_own_copies; }

  std::vector<TensorType> result_types() const override { return {}; }
  Count flops() const override { return 0; }
  Reference evaluate(Arrays /*inputs*/) const override {
    throw InternalError("raw traffic has no result to evaluate");
  }

 private:
  Exchange m_exchange;
  std::vector<OwnCopy> m_own_copies;
};

Bytes read_bytes(const Field& owner) {
  const Field field = owner.require("bytes", "give the size of a message, as in bytes: 1024");
  return Bytes(read_quantity(field, Dimension::Size, message_size));
}

void add_listed(RawExchange& traffic, const Field& message, Count tiles) {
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
  traffic.add(tile_of(message.require("from", "give the sender, as in from: 0")),
              std::move(receivers), read_bytes(message));
}

/// Sattolo's shuffle, which leaves no tile in its own place.
void shuffle_without_fixed_points(std::vector<TileId>& tiles, RandomKey key) {
  for (Count i = std::ssize(tiles) - 1; i > 0; --i) {
    std::swap(tiles[i], tiles[key.with(i).below(i)]);
  }
}

void add_pattern(RawExchange& traffic, Pattern pattern, Count tile_count, Bytes bytes, Count seed) {
  std::vector<TileId> tiles;
  tiles.reserve(tile_count);
  for (Count tile = 0; tile < tile_count; ++tile) {
    tiles.push_back(id_at<TileId>(tile));
  }
  const auto send = [&](TileId from, TileId to) {
    if (from != to) {
      traffic.add(from, {to}, bytes);
    }
  };
  if (pattern == Pattern::Broadcast) {
    traffic.add(tiles.front(), {tiles.begin() + 1, tiles.end()}, bytes);
    return;
  }
  std::vector<TileId> shuffled = tiles;
  shuffle_without_fixed_points(shuffled, RandomKey(seed));
  for (const TileId tile : tiles) {
    if (pattern == Pattern::Gather) {
      send(tile, tiles.front());
    } else if (pattern == Pattern::Scatter) {
      send(tiles.front(), tile);
    } else if (pattern == Pattern::Permutation) {
      send(tile, shuffled[index(tile)]);
    } else {
      std::ranges::for_each(tiles, [&](TileId sender) { send(sender, tile); });
    }
  }
}

void read_pattern(RawExchange& traffic, const Field& op, const OpContext& context) {
  const Field name = op.require("pattern", "give either a pattern or a list of messages");
  const auto pattern = static_cast<Pattern>(
      name.position_among({"broadcast", "gather", "scatter", "all_to_all", "permutation"}));
  const std::optional<Field> given = op.find("tiles");
  const Count tiles = given ? given->integer(1, context.machine.tiles) : context.machine.tiles;
  if (pattern == Pattern::AllToAll && tiles * (tiles - 1) > limits::parts_of_one_op) {
    name.refuse(fmt::format("all_to_all on {} is past the limit of {} messages",
                            counted(tiles, "tile"), with_commas(limits::parts_of_one_op)),
                "set the op's tiles to fewer");
  }
  add_pattern(traffic, pattern, tiles, read_bytes(op), context.seed);
}

std::unique_ptr<Operation> read_exchange(const Field& op, const OpContext& context) {
  auto traffic = std::make_unique<RawExchange>();
  const std::optional<Field> messages = op.find("messages");
  if (!messages) {
    read_pattern(*traffic, op, context);
    return traffic;
  }
  for (const char* key : {"pattern", "bytes", "tiles"}) {
    if (const std::optional<Field> other = op.find(key)) {
      other->refuse("it has no meaning beside 'messages'", "leave one of the two out");
    }
  }
  for (const Field& message : messages->items()) {
    add_listed(*traffic, message, context.machine.tiles);
  }
  return traffic;
}

class RawExchangePlan final : public UnitPlan {
 public:
  RawExchangePlan(std::span<const Member> unit, const Machine& machine, TileSet /*tiles*/)
      : m_traffic(dynamic_cast<const RawExchange&>(*unit.front().operation)) {
    const Exchange& exchange = m_traffic.exchange();
    ExchangeEstimate price(machine);
    for (const Message& message : exchange.messages()) {
      price.send(message.sender, message.payload);
      for (const TileId receiver : exchange.receivers(message)) {
        price.receive(receiver, message.payload);
      }
    }
    price.add_to(estimate.cycles, "exchange");
    if (!m_traffic.own_copies().empty()) {
      estimate.cycles.mention("copy");
    }
    members.push_back({{}, {}, {{"messages", std::ssize(exchange.messages())}}});
  }

  void lower(std::span<MemberTensors> /*tensors*/, Builder& builder) const override {
    Exchange exchange = m_traffic.exchange();
    find_waves(exchange, builder.machine().tiles);
    builder.exchange("exchange", std::move(exchange));
    const StorageId sent = builder.constant_storage("own data", 0);
    const StorageId storage = builder.temporary_storage("own data");
    std::vector<Copy> copies;
    for (const auto& [tile, bytes] : m_traffic.own_copies()) {
      const Count size = bytes.count();
      copies.push_back({{builder.add_variable(tile, ElementType::Bool, size, sent), 0, size},
                        {builder.add_variable(tile, ElementType::Bool, size, storage), 0, size}});
    }
    copy_on_tiles(builder, std::move(copies), "copy");
  }

 private:
  const RawExchange& m_traffic;
};

}  // namespace

OpKind exchange_kind() {
  return {.name = "exchange",
          .keys = {"messages", "pattern", "bytes", "tiles"},
          .input_count = {0, 0},
          .result_count = 0,
          .read = read_exchange,
          .plan = make_plan<RawExchangePlan>};
}

}  // namespace tilesim
