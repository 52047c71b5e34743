#include "sim/run/remote_limit.hpp"

#include <fmt/core.h>

namespace tilesim::run {
namespace {

constexpr double bytes_per_gb = 1e9;

enum class Limit : std::uint8_t { Bandwidth, Gateway, Packets, Ports, Latency };

struct LimitWords {
  std::string_view key;
  std::string_view cause;
};

constexpr auto limit_words = std::to_array<LimitWords>({
    {"remote.bandwidth", ""},
    {"remote.gateway_bandwidth", "the rate that a gateway's chips share"},
    {"gateway.packet_cycles", "the gateway's packets, of which remote.attached has none"},
    {"exchange.bytes_per_cycle", "the ports of the tiles that hold the data"},
    {"remote.latency", "the latency of small transfers"},
});

/// Cycles by limit.
struct LimitCycles {
  std::array<Cycles, limit_words.size()> cycles{};

  Cycles& operator[](Limit limit) { return cycles.at(index(limit)); }
  Limit longest() const { return id_at<Limit>(std::ranges::max_element(cycles) - cycles.begin()); }
};

/// What one run of a transfer asks of remote memory.
struct RemoteDemand {
  Bytes bytes;
  LimitCycles least;      ///< The time that each limit alone would allow.
  bool is_mixed = false;  ///< It has movements of the host too.
};

RemoteDemand remote_demand(const Transfer& transfer, const hardware::DecodedAction& decoded,
                           const Machine& machine) {
  RemoteDemand demand;
  LimitCycles& least = demand.least;
  std::array<Bytes, 2> by_direction;
  for (std::size_t i = 0; i < transfer.movements.size(); ++i) {
    const hardware::MovementSize& size = decoded.movements[i];
    if (transfer.movements[i].medium != Medium::Remote) {
      demand.is_mixed = true;
      continue;
    }
    demand.bytes += size.bytes;
    by_direction.at(index(transfer.movements[i].direction)) += size.bytes;
    least[Limit::Packets] = std::max(least[Limit::Packets], size.in_packets);
    least[Limit::Ports] = std::max(least[Limit::Ports], size.at_ports);
  }
  if (demand.bytes == Bytes(0)) {
    return demand;
  }
  const RemoteParameters& remote = machine.remote;
  const bool has_one_wire = remote.attached || machine.gateway.duplex == Duplex::Half;
  const Bytes on_wire = has_one_wire ? demand.bytes : std::ranges::max(by_direction);
  least[Limit::Bandwidth] = machine.cycles_of(on_wire, remote.bandwidth);
  if (!remote.attached) {
    least[Limit::Gateway] = machine.cycles_of(on_wire, remote.gateway_bandwidth);
  }
  least[Limit::Latency] = machine.cycles_of(remote.latency);
  return demand;
}

/// `measured` is the mean time of one run. What it takes beyond the latency shows how much of the
/// gateway the other chips took, of which there are up to `sharing` in all.
Limit limit_of(RemoteDemand demand, Cycles measured, Count sharing) {
  constexpr Count parts_of_slack = 50;  // Shared wires round their progress down.
  LimitCycles& least = demand.least;
  const Cycles streaming = measured - least[Limit::Latency];
  const Cycles shared = streaming - Cycles(streaming.count() / parts_of_slack + 1);
  if (!demand.is_mixed) {
    least[Limit::Gateway] =
        std::clamp(shared, least[Limit::Gateway], least[Limit::Gateway] * sharing);
  }
  return least.longest();
}

}  // namespace

std::optional<RemoteLimit> remote_limit_of(const compiler::Compiled& compiled,
                                           const hardware::Decoder& decoder,
                                           const hardware::Profile& profile, const Machine& machine,
                                           Count replicas) {
  const Count sharing = std::min(machine.gateway.chips, std::ssize(compiled.programs) * replicas);
  LimitCycles held;
  Bytes bytes;
  Cycles time;
  auto measured = profile.statements.begin();
  for (const Program& program : compiled.programs) {
    for (const Statement& statement : program.statements) {
      const hardware::StatementCycles& cycles = *measured++;
      const auto* transfer = std::get_if<Transfer>(&program[statement.action].content);
      if (transfer == nullptr || transfer->is_between_chips() || cycles.runs == 0) {
        continue;
      }
      const RemoteDemand demand =
          remote_demand(*transfer, decoder[program.actions[index(statement.action)]], machine);
      if (demand.bytes > Bytes(0)) {
        const Cycles moving = cycles.total - cycles.in_sync;
        held[limit_of(demand, Cycles(moving.count() / cycles.runs), sharing)] += moving;
        bytes += demand.bytes * cycles.runs;
        time += moving;
      }
    }
  }
  if (time == Cycles(0)) {
    return std::nullopt;
  }
  return RemoteLimit{limit_words.at(index(held.longest())).key,
                     static_cast<double>(bytes.count()) / machine.seconds(time)};
}

std::vector<std::string> remote_limit_notes(const Simulation& simulation, const Machine& machine) {
  constexpr Count parts_that_matter = 10;  // A tenth of the run.
  const std::optional<RemoteLimit>& limit = simulation.remote_limit;
  const Cycles busy = simulation.balance.busy.at(index(Resource::Remote));
  if (!limit || limit->key == limit_words.at(index(Limit::Bandwidth)).key ||
      busy.count() < simulation.profile.cycles.count() / parts_that_matter) {
    return {};
  }
  return {
      fmt::format("remote memory runs at {:.4g} of the {:.4g} GB/s of remote.bandwidth: it is "
                  "bound by {} ({})",
                  limit->bytes_per_second / bytes_per_gb,
                  static_cast<double>(machine.remote.bandwidth.count()) / bytes_per_gb,
                  std::ranges::find(limit_words, limit->key, &LimitWords::key)->cause, limit->key)};
}

std::vector<std::string> packet_notes(const Result& plan) {
  const Machine& machine = plan.machine;
  const GatewayParameters& gateway = machine.gateway;
  if (machine.remote.attached || gateway.packet_cycles == Cycles(0)) {
    return {};
  }
  std::vector<std::string> notes;
  for (const auto& [kind, packet] : {std::pair("remote_load", gateway.packet_in),
                                     std::pair("remote_store", gateway.packet_out)}) {
    const double most =
        static_cast<double>(packet.count()) / machine.seconds(gateway.packet_cycles);
    if (most < static_cast<double>(machine.remote.bandwidth.count()) &&
        std::ranges::count(plan.transfers, std::string_view(kind), &PlannedOp::kind) > 0) {
      notes.push_back(fmt::format(
          "a {} is estimated at remote.bandwidth, but the gateway's packets allow at most {:.4g} "
          "GB/s (gateway.packet_cycles); remote.attached has none",
          kind, most / bytes_per_gb));
    }
  }
  return notes;
}

}  // namespace tilesim::run
