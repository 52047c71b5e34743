// Each machine key implies a least time for the work that a resource did. The key that accounts for
// most of the resource's actual time is its bottleneck.
#include "sim/report/limit.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "sim/report/chip_loads.hpp"
#include "sim/report/figures.hpp"

namespace tilesim::report {
namespace {

/// A limit that accounts for less of a resource's time than this does not explain it.
constexpr double least_explained = 0.5;

struct Candidate {
  double seconds = 0;
  Limit limit;
};

Candidate longest_of(std::span<const Candidate> candidates) {
  return *std::ranges::max_element(candidates, {}, &Candidate::seconds);
}

double real(auto quantity) {
  return static_cast<double>(quantity.count());
}

std::string byte_rate_text(double rate) {
  return si_text(rate, "B/s");
}

bool uses_matrix_units(const run::PlannedOp& op) {
  const auto fact = std::ranges::find(op.facts, "kernel", &compiler::PlanFacts::value_type::first);
  return fact != op.facts.end() && fact->second == compiler::PlanFact(std::string("matrix"));
}

Limit limit_on_chip(const run::Result& result) {
  const Count chip = busiest_chip(chip_loads(result));
  compiler::Breakdown all;
  Cycles matrix;
  for (std::size_t i = 0; i < result.ops.size(); ++i) {
    if (result.ops[i].chip == chip) {
      const compiler::Breakdown& cycles = result.simulation->ops[i].cycles;
      all.add(cycles);
      matrix += uses_matrix_units(result.ops[i]) ? cycles.of("multiply") : Cycles(0);
    }
  }
  const auto part = [&](Cycles cycles, std::string_view name, std::vector<std::string> keys) {
    const double share = percent * ratio(cycles.count(), all.total().count());
    return Candidate{
        result.machine.seconds(cycles),
        {fmt::format("{} take {:.0f}% of the ops' time", name, share), std::move(keys)}};
  };
  const Cycles other_kernels = all.of(Activity::Kernels) + all.of(Activity::Imbalance) - matrix;
  const std::array parts{
      part(matrix, "the matrix units, with the ports that feed them,",
           {"tiles", "tile.amp_units", "tile.store_bytes"}),
      part(other_kernels, "vector and sparse kernels", {"tile.vector_bytes", "tiles"}),
      part(all.of(Activity::Rearranging), "copies", {"library.copy_entry", "tiles"}),
      part(all.of(Activity::Exchange), "exchanges",
           {"exchange.bytes_per_cycle", "exchange.base_latency"}),
      part(all.of(Activity::Sync), "syncs", {"sync.cycles"}),
      part(all.of(Activity::Propagation), "a sparse layer's spills",
           {"exchange.bytes_per_cycle", "sync.cycles"})};
  return longest_of(parts).limit;
}

/// What the chip with most IO moves to and from the host.
struct HostDemand {
  double bytes_in = 0;
  double bytes_out = 0;
  double syncs = 0;
};

/// The run's traffic is summed over the chips, so each chip is given a share in proportion to its
/// time in IO.
HostDemand host_demand(const run::Result& result) {
  Cycles all_io;
  Cycles most_io;
  for (const ChipLoad& load : chip_loads(result)) {
    all_io += load.io;
    most_io = std::max(most_io, load.io);
  }
  // An `exchange` op has traffic and no transfers.
  const double in_replica = all_io > Cycles(0) ? ratio(most_io.count(), all_io.count()) : 1;
  const double share = in_replica / static_cast<double>(result.run.replicas);
  const hardware::Traffic& traffic = result.simulation->profile.counters.traffic;
  return {share * real(traffic.host_in), share * real(traffic.host_out),
          share * static_cast<double>(traffic.external_syncs)};
}

/// The slowest of the rates on the way to the host. Loads and stores mostly take turns, so their
/// times add.
Candidate slowest_host_rate(const run::Result& result, const HostDemand& demand) {
  const Machine& machine = result.machine;
  const GatewayParameters& gateway = machine.gateway;
  const double bytes = demand.bytes_in + demand.bytes_out;
  const auto at_rate = [&](double rate, std::string_view what, const std::string& key) {
    return Candidate{bytes / rate,
                     {fmt::format("{} it at {} a chip", what, byte_rate_text(rate)), {key}}};
  };
  const double packets =
      demand.bytes_in / real(gateway.packet_in) + demand.bytes_out / real(gateway.packet_out);
  const double packet_rate = bytes / (packets * machine.seconds(gateway.packet_cycles));
  const auto sharers = static_cast<double>(std::min(result.run.replicas, gateway.chips));
  const Count ports = result.run.io_tiles > 0 ? result.run.io_tiles : machine.tiles;
  const double port_rate =
      real(machine.clock) * static_cast<double>(ports * machine.exchange.bytes_per_cycle);
  const std::array rates{
      at_rate(real(machine.host.bandwidth), "its bandwidth caps", "host.bandwidth"),
      at_rate(real(machine.host.gateway_bandwidth) / sharers, "the gateway caps",
              "host.gateway_bandwidth"),
      at_rate(packet_rate, "the gateway's packets cap", "gateway.packet_cycles"),
      at_rate(port_rate, "the tiles' ports cap", "exchange.bytes_per_cycle")};
  return longest_of(rates);
}

Limit limit_on_host(const run::Result& result, double seconds) {
  const HostDemand demand = host_demand(result);
  const double waiting = demand.syncs * real(result.machine.host.latency) / picoseconds_per_second;
  if (waiting >= least_explained * seconds) {
    return {"latency takes most of the time of its short transfers", {"host.latency"}};
  }
  if (const Candidate slowest = slowest_host_rate(result, demand);
      slowest.seconds >= least_explained * (seconds - waiting)) {
    return slowest.limit;
  }
  return {"its rate is not reached, so its buffers or part-filled packets bind",
          {"host.buffer_time", "gateway.packet_cycles"}};
}

Limit limit_on_remote(const run::RemoteLimit& limit) {
  return {fmt::format("it runs at {} a chip", byte_rate_text(limit.bytes_per_second)),
          {std::string(limit.key)}};
}

Limit limit_on_links(const run::Result& result, double seconds) {
  const hardware::Profile& profile = result.simulation->profile;
  const Count chips = std::ssize(profile.chip_cycles) * result.run.replicas;
  const double rate = real(result.machine.link.bandwidth);
  const double streaming = ratio(profile.counters.traffic.link.count(), chips) / rate;
  if (streaming >= least_explained * seconds) {
    return {fmt::format("a link carries {}", byte_rate_text(rate)), {"link.bandwidth"}};
  }
  return {fmt::format("moving the bytes takes {:.0f}% of that time, and the rest is syncs, "
                      "latency, packets and sums",
                      percent * streaming / seconds),
          {"sync.global_cycles", "link.latency", "link.packet_time"}};
}

}  // namespace

Limit limit_of(const run::Result& result) {
  const run::Simulation& simulation = result.simulation.value();
  const run::Resource bound = simulation.balance.bound();
  const double seconds = result.machine.seconds(simulation.balance.busy.at(index(bound)));
  if (bound == run::Resource::Host) {
    return limit_on_host(result, seconds);
  }
  if (bound == run::Resource::Remote && simulation.remote_limit) {
    return limit_on_remote(*simulation.remote_limit);
  }
  if (bound == run::Resource::Link) {
    return limit_on_links(result, seconds);
  }
  return limit_on_chip(result);
}

}  // namespace tilesim::report
