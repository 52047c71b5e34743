#include "models/compiler/planners/planner.hpp"

#include <set>

#include "models/compiler/builder/router.hpp"
#include "models/compiler/planners/exchange/traffic.hpp"
#include "models/compiler/planners/link_price.hpp"
#include "models/fabric/waves.hpp"

namespace tilesim::compiler {
namespace {

constexpr const char* link_phase = "link";

/// Adds the copies for messages that tiles address to themselves. A long one passes through the
/// same two buffers repeatedly, so that traffic of any size fits.
void lower_own_copies(std::span<const std::pair<TileId, Bytes>> own_copies, Builder& builder) {
  constexpr Count buffers_in_memory = 4;
  const Count most_bytes = ceil_div(builder.machine().tile.memory.count(), buffers_in_memory);
  Count times = 1;
  for (const auto& [tile, bytes] : own_copies) {
    times = std::max(times, ceil_div(bytes.count(), most_bytes));
  }
  const StorageId from = builder.constant_storage("own data", 0);
  const StorageId to = builder.temporary_storage("own data");
  std::vector<Copy> copies;
  for (const auto& [tile, bytes] : own_copies) {
    const Count size = ceil_div(bytes.count(), times);
    copies.push_back({{builder.add_variable(tile, ElementType::Bool, size, from), 0, size},
                      {builder.add_variable(tile, ElementType::Bool, size, to), 0, size}});
  }
  builder.repeat(times, [&] { copy_on_tiles(builder, std::move(copies), "copy"); });
}

/// One chip's part of a raw exchange.
class ChipTrafficPlan final : public OpPlan {
 public:
  ChipTrafficPlan(raw::ChipTraffic traffic, const Machine& machine)
      : m_traffic(std::move(traffic)) {
    const Exchange& exchange = m_traffic.exchange;
    ExchangeEstimate price(machine);
    for (const Message& message : exchange.messages()) {
      price.send(message.sender, message.payload);
      for (const TileId receiver : exchange.receivers(message)) {
        price.receive(receiver, message.payload);
      }
    }
    price.add_to(estimate.cycles, "exchange");
    if (!m_traffic.own_copies.empty()) {
      estimate.cycles.mention("copy");
    }
  }

  void lower(std::span<OpTensors> /*tensors*/, Builder& builder) const override {
    builder.transfer(link_phase, link_transfer());
    Exchange exchange = m_traffic.exchange;
    fabric::find_waves(exchange, builder.machine().tiles);
    builder.exchange("exchange", std::move(exchange));
    lower_own_copies(m_traffic.own_copies, builder);
  }

 private:
  Transfer link_transfer() const {
    const Tensor empty{share(Layout{{0}, {}, {}}), ElementType::Bool, {}};
    Transfer transfer;
    for (const auto& [chip, data] : m_traffic.sent) {
      transfer.movements.push_back({Direction::Out, Medium::Link, empty, 0, {chip}, data});
    }
    for (const auto& [chip, data] : m_traffic.received) {
      transfer.movements.push_back({Direction::In, Medium::Link, empty, 0, {chip}, data});
    }
    return transfer;
  }

  raw::ChipTraffic m_traffic;
};

/// The most bytes that pass one tile's port, on their way to or from these chips.
Bytes busiest_port(const std::map<Count, RawData>& by_chip, const fabric::Fabric& fabric) {
  std::map<TileId, Bytes> loads;
  Bytes most;
  for (const auto& [chip, data] : by_chip) {
    for (const auto& [tile, bytes] : data.by_tile) {
      if (data.is_multicast) {
        most = std::max(most, fabric.multicast_load(bytes));
      } else {
        loads[tile] += bytes;
        most = std::max(most, loads[tile]);
      }
    }
  }
  return most;
}

fabric::Flow flow_of(const RawData& data) {
  std::set<TileId> senders;
  Bytes total;
  for (const auto& [tile, bytes] : data.by_tile) {
    senders.insert(tile);
    total += bytes;
  }
  return {total, std::ssize(senders)};
}

Breakdown price_on_links(const std::map<Count, raw::ChipTraffic>& by_chip, const Machine& machine) {
  const std::unique_ptr<const fabric::Fabric> fabric = fabric::make_fabric(machine);
  LinkPrice price(machine);
  Bytes at_port;
  for (const auto& [chip, traffic] : by_chip) {
    for (const auto& [other, data] : traffic.sent) {
      price.add(chip, other, flow_of(data));
    }
    at_port = std::max(
        {at_port, busiest_port(traffic.sent, *fabric), busiest_port(traffic.received, *fabric)});
  }
  Breakdown cycles;
  price.add_to(cycles, link_phase, at_port);
  return cycles;
}

class RawExchangePlan final : public OpPlan {
 public:
  RawExchangePlan(const RawExchange& op, const Machine& machine) {
    std::map<Count, raw::ChipTraffic> traffic = raw::traffic_of(op.attributes());
    estimate.cycles = price_on_links(traffic, machine);
    Count messages = 0;
    Breakdown slowest;
    for (auto& [chip, own] : traffic) {
      messages += std::ssize(own.exchange.messages());
      for (const auto& [other, data] : own.sent) {
        messages += std::ssize(data.by_tile);
      }
      const auto part = std::make_shared<const ChipTrafficPlan>(std::move(own), machine);
      slowest = part->estimate.cycles.total() >= slowest.total() ? part->estimate.cycles : slowest;
      if (op.chips_reached() > 0) {
        by_chip[chip] = part;
      } else {
        m_on_own_chip = part;
      }
    }
    estimate.cycles.add(slowest);
    members.push_back({{}, {}, {{"messages", messages}}});
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    if (m_on_own_chip) {
      m_on_own_chip->lower(tensors, builder);
    }
  }

 private:
  std::shared_ptr<const OpPlan> m_on_own_chip;  ///< Null if the op names its chips.
};

}  // namespace

PlanCandidates plan_raw_exchange(PlanRequests requests, const PlanTarget& target) {
  const auto& op = dynamic_cast<const RawExchange&>(*requests.front().operation);
  return sole_candidate(std::make_shared<RawExchangePlan>(op, target.machine));
}

}  // namespace tilesim::compiler
