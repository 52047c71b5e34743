// The IPU's exchange: any tile reaches any other, and only the ports at the two ends contend.
#include <mutex>

#include "models/fabric/fabric.hpp"
#include "models/fabric/order.hpp"
#include "models/fabric/ports.hpp"

namespace tilesim::fabric {
namespace {

class AllToAllFabric final : public Fabric {
 public:
  explicit AllToAllFabric(const Machine& machine) : m_machine(machine) {}

  bool sends_runs_of(Bytes run) const override { return run >= m_machine.exchange.shortest_run; }
  void order(Exchange& exchange) const override { order_messages(exchange, m_machine); }

  /// Each message starts once its sender is free and every receiver will be free when the data
  /// arrive.
  std::vector<std::optional<Cycles>> time(const Exchange& exchange) const override {
    Ports ports(floorplan());
    std::vector<std::optional<Cycles>> last_word(m_machine.tiles);
    exchange.for_each_in_sending_order([&](const Message& message) {
      const PortUse use = port_use_of(exchange, message, m_machine);
      std::optional<Cycles>& sender = last_word[index(message.sender)];
      if (use.cycles > 0) {
        sender = Cycles(ports.send(use));
        return;
      }
      // An empty message brings its tiles to the sync, and takes no port.
      sender = sender.value_or(Cycles(0));
      for (const TileId receiver : use.receivers) {
        last_word[index(receiver)] = last_word[index(receiver)].value_or(Cycles(0));
      }
    });
    for (Count tile = 0; tile < m_machine.tiles; ++tile) {
      if (const Cycles received(ports.receive_free(id_at<TileId>(tile))); received > Cycles(0)) {
        last_word[tile] = std::max(last_word[tile].value_or(received), received);
      }
    }
    return last_word;
  }

  Bytes port_width() const override { return Bytes(m_machine.exchange.bytes_per_cycle); }
  Count neighbour_speedup() const override { return m_machine.exchange.tiles_per_bus; }
  Cycles latency(TileId from, TileId to) const override {
    return Cycles(floorplan().latency(from, to));
  }
  Cycles longest_latency() const override { return Cycles(floorplan().longest_latency()); }

 private:
  /// The floorplan is built on first use: it has an entry per tile, and planners often need only a
  /// rate.
  const Floorplan& floorplan() const {
    std::call_once(m_is_laid_out,
                   [&] { m_floorplan.emplace(m_machine.exchange, m_machine.tiles); });
    return *m_floorplan;
  }

  const Machine& m_machine;
  mutable std::once_flag m_is_laid_out;
  mutable std::optional<Floorplan> m_floorplan;
};

}  // namespace

std::unique_ptr<const Fabric> make_fabric(const Machine& machine) {
  return std::make_unique<AllToAllFabric>(machine);
}

}  // namespace tilesim::fabric
