// The time of a resource is set against the least that each of the machine's figures allows for its
// bytes. The figure that accounts for most of that time is the limit.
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
    return Candidate{result.machine.seconds(cycles),
                     {fmt::format("{} take {:.0f}% of the ops' time", name, share), std::move(keys)}};
  };
  const Cycles other_kernels = all.of(Activity::Kernels) + all.of(Activity::Imbalance) - matrix;
  const std::array parts{
      part(matrix, "the matrix units, with the ports that feed them,", {"tiles", "tile.amp_units", "tile.store_bytes"}),
      part(other_kernels, "vector and sparse kernels", {"tile.vector_bytes", "tiles"}),
      part(all.of(Activity::Rearranging), "copies", {"library.copy_entry", "tiles"}),
      part(all.of(Activity::Exchange), "exchanges",
           {"exchange.bytes_per_cycle", "exchange.base_latency"}),
      part(all.of(Activity::Sync), "syncs", {"sync.cycles"}),
      part(all.of(Activity::Propagation), "a sparse layer's spills",
           {"exchange.bytes_per_cycle", "sync.cycles"})};
  return longest_of(parts).limit;
}

/// The way to the host or to remote memory, and what its busiest chip moves along it.
struct Channel {
  std::string name;  ///< The section of its machine keys.
  BytesPerSecond bandwidth;
  BytesPerSecond gateway_bandwidth;
  Picoseconds latency;
  double bytes_in = 0;
  double bytes_out = 0;
  double syncs = 0;
};

/// The report's traffic is summed over chips, so it is divided as replica 0's transfers divide.
Channel channel_of(const run::Result& result, std::string name, const auto& parameters, Bytes in,
                   Bytes out) {
  const std::vector<ChipLoad> loads = chip_loads(result);
  const Count chip = std::ranges::max_element(loads, {}, &ChipLoad::io) - loads.begin();
  Cycles all_io;
  for (const ChipLoad& load : loads) {
    all_io += load.io;
  }
  // An `exchange` op has traffic and no transfers.
  const double share = (all_io > Cycles(0) ? ratio(loads[chip].io.count(), all_io.count()) : 1) /
                       static_cast<double>(result.run.replicas);
  const auto syncs =
      static_cast<double>(result.simulation->profile.counters.traffic.external_syncs);
  return {std::move(name),  parameters.bandwidth, parameters.gateway_bandwidth, parameters.latency,
          share * real(in), share * real(out),    share * syncs};
}

/// The least time that each rate allows. Loads and stores mostly take turns, so their times add.
std::vector<Candidate> rate_limits(const run::Result& result, const Channel& channel) {
  const Machine& machine = result.machine;
  const GatewayParameters& gateway = machine.gateway;
  const double bytes = channel.bytes_in + channel.bytes_out;
  const auto at_rate = [&](double rate, std::string_view what, std::vector<std::string> keys) {
    return Candidate{bytes / rate,
                     {fmt::format("{} it at {} a chip", what, byte_rate_text(rate)), std::move(keys)}};
  };
  const double packets =
      channel.bytes_in / real(gateway.packet_in) + channel.bytes_out / real(gateway.packet_out);
  const double packet_seconds = packets * machine.seconds(gateway.packet_cycles);
  const auto sharers = static_cast<double>(std::min(result.run.replicas, gateway.chips));
  const Count ports = result.run.io_tiles > 0 ? result.run.io_tiles : machine.tiles;
  const double port_rate = real(machine.clock) * static_cast<double>(machine.exchange.bytes_per_cycle);
  return {at_rate(real(channel.bandwidth), "its bandwidth caps", {channel.name + ".bandwidth"}),
          at_rate(real(channel.gateway_bandwidth) / sharers, "the gateway caps",
                  {channel.name + ".gateway_bandwidth"}),
          at_rate(bytes / packet_seconds, "the gateway's packets cap", {"gateway.packet_cycles"}),
          at_rate(static_cast<double>(ports) * port_rate, "the tiles' ports cap",
                  {"exchange.bytes_per_cycle"})};
}

Limit limit_off_chip(const run::Result& result, const Channel& channel, double seconds) {
  const double waiting = channel.syncs * real(channel.latency) / picoseconds_per_second;
  if (waiting >= least_explained * seconds) {
    return {"its transfers are so short that their latency takes most of the time",
            {channel.name + ".latency"}};
  }
  // A rate that the run has beaten does not apply to it.
  constexpr double rounding = 1.01;
  std::vector<Candidate> rates = rate_limits(result, channel);
  std::erase_if(rates, [&](const Candidate& rate) { return !(rate.seconds <= rounding * seconds); });
  if (rates.empty()) {
    return {"loads and stores both run at its bandwidth", {channel.name + ".bandwidth"}};
  }
  if (const Candidate slowest = longest_of(rates);
      slowest.seconds >= least_explained * (seconds - waiting)) {
    return slowest.limit;
  }
  if (channel.name == "host") {
    return {"its rate is not reached, so buffers, part-filled packets or a few tiles' ports bind",
            {"host.buffer_time", "gateway.packet_cycles", "exchange.bytes_per_cycle"}};
  }
  return {"its rate is not reached, so part-filled packets or a few tiles' ports bind",
          {"gateway.packet_cycles", "exchange.bytes_per_cycle"}};
}

Limit limit_on_links(const run::Result& result, double seconds) {
  const hardware::Profile& profile = result.simulation->profile;
  const Count chips = std::ssize(profile.chip_cycles) * result.run.replicas;
  const double rate = real(result.machine.link.bandwidth);
  const double streaming = ratio(profile.counters.traffic.link.count(), chips) / rate;
  // A chip may send on two links at once.
  if (streaming >= least_explained * seconds) {
    return {fmt::format("a link carries {}", byte_rate_text(rate)), {"link.bandwidth"}};
  }
  return {fmt::format("one link could carry a chip's bytes in {:.0f}% of that time, and the rest "
                      "is syncs, latency, packets and work on the chip",
                      percent * streaming / seconds),
          {"sync.global_cycles", "link.latency", "link.packet_time"}};
}

}  // namespace

Limit limit_of(const run::Result& result) {
  const Machine& machine = result.machine;
  const run::Balance& balance = result.simulation.value().balance;
  const hardware::Traffic& traffic = result.simulation->profile.counters.traffic;
  const double seconds = machine.seconds(balance.busy.at(index(balance.bound())));
  switch (balance.bound()) {
    case run::Resource::Host:
      return limit_off_chip(
          result, channel_of(result, "host", machine.host, traffic.host_in, traffic.host_out),
          seconds);
    case run::Resource::Remote:
      return limit_off_chip(
          result,
          channel_of(result, "remote", machine.remote, traffic.remote_in, traffic.remote_out),
          seconds);
    case run::Resource::Link:
      return limit_on_links(result, seconds);
    case run::Resource::Chip:
      break;
  }
  return limit_on_chip(result);
}

}  // namespace tilesim::report
