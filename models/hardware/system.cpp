#include "models/hardware/system.hpp"

#include <fmt/format.h>

#include "models/core/errors.hpp"
#include "models/hardware/event_totals.hpp"

namespace tilesim::hardware {
namespace {

std::vector<std::vector<Count>> replicas_to_build(const Deployment& deployment,
                                                  const HardwareOptions& options) {
  const Count chips = std::ssize(deployment.programs);
  std::vector<std::vector<Count>> built{{0}};
  for (Count replica = 1; replica < deployment.replicas; ++replica) {
    bool is_wanted = !options.memory_maps.empty();
    for (Count chip = 0; options.recorder != nullptr && chip < chips; ++chip) {
      is_wanted = is_wanted || options.recorder->follows(replica * chips + chip);
    }
    (is_wanted ? built.emplace_back() : built.front()).push_back(replica);
  }
  return built;
}

}  // namespace

System::System(const sc_core::sc_module_name& name, const Machine& machine,
               const Deployment& deployment, const HardwareOptions& options)
    : sc_module(name),
      m_machine(machine),
      m_timeline("timeline", machine.clock),
      m_addresses(deployment, machine.remote.attached),
      m_decoder(machine),
      m_replicas(deployment.replicas),
      m_built(replicas_to_build(deployment, options)),
      m_lockstep(std::ssize(m_built)),
      m_recorder(options.recorder),
      m_fast_forward(deployment.programs.front().timetable, options.memory_maps.empty() &&
                                                                options.has_own_host &&
                                                                options.has_own_memory) {
  if (!options.has_own_memory && !machine.remote.attached) {
    throw InputError("a model of the memory can stand in only for attached memory",
                     "set the machine's remote.attached to true");
  }
  const Count chips = std::ssize(deployment.programs);
  ensure(chips * deployment.replicas <= machine.chips, "the machine has too few chips");
  const fabric::LinkNetwork network(machine);
  for (Count number = 1; number < chips * deployment.replicas; ++number) {
    m_global_sync = std::max(m_global_sync, network.sync(0, number));
  }
  m_early_modules.emplace_back("early0");
  m_early_modules.emplace_back("early1");
  for (const Program& program : deployment.programs) {
    m_programs.emplace_back(program, options.decoder != nullptr ? *options.decoder : m_decoder);
  }
  try {
    for (const std::vector<Count>& replicas : m_built) {
      for (Count chip = 0; chip < chips; ++chip) {
        add_chip({replicas.front(), chip, chips}, replicas, options);
      }
    }
    connect(deployment, options);
  } catch (...) {
    dismantle();
    throw;
  }
}

System::~System() {
  dismantle();
}

/// Destroys the modules in the only order that takes SystemC linear time. See EarlyModule.
void System::dismantle() {
  m_host.reset();
  m_remote.reset();
  m_attached.reset();
  m_gateways.clear();
  m_links.reset();
  m_early_modules.clear();
  while (!m_chips.empty()) {
    m_chips.pop_back();
  }
}

void System::add_chip(ChipAddress address, std::span<const Count> stands_for,
                      const HardwareOptions& options) {
  LoadedProgram& loaded = m_programs[address.chip];
  const bool has_values = !options.memory_maps.empty();
  const std::string chip_name = fmt::format("chip{}", address.number());
  const bool is_recorded =
      options.recorder != nullptr && options.recorder->follows(address.number());
  m_chips.emplace_back(
      chip_name.c_str(),
      ChipContext{m_machine, m_timeline, loaded, m_addresses, m_lockstep, address, stands_for,
                  options.has_own_host, options.has_own_memory,
                  is_recorded ? options.recorder : nullptr},
      Chip::Options{has_values ? &options.memory_maps[address.chip] : nullptr, options.build_order,
                    std::bind_front(&System::reach_step, this, std::ssize(m_chips))});
}

Gateway& System::gateway_of(Count chip) {
  const Count number = chip / m_machine.gateway.chips;
  const std::string gateway_name = fmt::format("gateway{}", number);
  return m_gateways.try_emplace(number, gateway_name.c_str(), m_machine, m_timeline).first->second;
}

void System::connect_ports(Chip& chip, const HardwareOptions& options) {
  const ChipContext& context = chip.context();
  for (std::size_t i = 0; i < context.stands_for.size(); ++i) {
    const Count number = context.address.in_replica(context.stands_for[i]).number();
    if (chip.link_port) {
      ChipLinks& links = m_links ? *m_links : m_links.emplace("links", m_machine, m_timeline);
      chip.link_port->outside[i].socket.bind(links.chips.socket);
    }
    if (chip.host_link && !chip.host_link->outside.empty()) {
      chip.host_link->outside[i].socket.bind(gateway_of(number).chips.socket);
    }
    if (!chip.host_link || chip.host_link->attached_memory.empty()) {
      continue;
    }
    Initiator& port = chip.host_link->attached_memory[i];
    if (options.has_own_memory) {
      AttachedMemory& buses =
          m_attached ? *m_attached : m_attached.emplace("attached", m_machine, m_timeline);
      port.socket.bind(buses.chips.socket);
    } else {
      m_free_memory_ports[number] = &port;
    }
  }
}

void System::connect(const Deployment& deployment, const HardwareOptions& options) {
  for (Chip& chip : m_chips) {
    connect_ports(chip, options);
  }
  if (m_gateways.empty() && !m_attached) {
    return;
  }
  m_remote.emplace("remote", m_machine, m_timeline);
  if (m_attached) {
    m_attached->memory.socket.bind(m_remote->requests.socket);
  }
  if (options.has_own_host && !m_gateways.empty()) {
    m_host.emplace("host", m_machine, m_timeline, deployment.streams, deployment.replicas,
                   options.upstream);
  }
  for (auto& [number, gateway] : m_gateways) {
    gateway.remote.socket.bind(m_remote->requests.socket);
    if (m_host) {
      gateway.host.socket.bind(m_host->gateways.socket);
    }
  }
}

tlm::tlm_initiator_socket<>& System::host_socket(Count gateway) {
  ensure(!m_host && gateway < gateways(), "the system has no such socket free");
  return std::next(m_gateways.begin(), gateway)->second.host.socket;
}

std::vector<Count> System::chips_with_memory() const {
  std::vector<Count> chips;
  chips.reserve(m_free_memory_ports.size());
  for (const auto& [chip, port] : m_free_memory_ports) {
    chips.push_back(chip);
  }
  return chips;
}

tlm::tlm_initiator_socket<>& System::memory_socket(Count chip) {
  ensure(m_free_memory_ports.contains(chip), "the system has no such socket free");
  return m_free_memory_ports.at(chip)->socket;
}

Memories System::memories_of(Count replica, Count chip) {
  return std::bind_front(&Chip::memory, &m_chips.at(replica * std::ssize(m_programs) + chip));
}

std::vector<std::byte>& System::remote_slot(Count replica, Count slot) {
  return m_remote.value().slot(replica, slot);
}

void System::reach_step(Count chip, const Release& release) {
  m_at_step.emplace(chip, release.last_arrival);
  if (m_at_step.size() < m_chips.size()) {
    return;
  }
  // Replicas that share nothing have identical timing, and need no global sync.
  const bool is_global =
      m_programs.size() > 1 || (m_replicas > 1 && (m_links || !m_gateways.empty()));
  const Cycles time = release.last_arrival + (is_global ? m_global_sync : Cycles(0));
  m_timeline.at(std::max(time, release.time),
                [this, release] { begin_step(release.last_arrival); });
}

void System::begin_step(Cycles last_arrival) {
  const Count turn = m_chips.front().cursor().iteration();
  time_steps(turn, last_arrival);
  const Count skipped = turns_to_skip(turn, last_arrival);
  const Cycles now = m_timeline.now();
  for (const auto& [chip, arrival] : std::exchange(m_at_step, {})) {
    m_chips[chip].begin_step({arrival, last_arrival, now, now}, skipped);
  }
}

void System::time_steps(Count turn, Cycles last_arrival) {
  const Timetable& timetable = m_programs.front().program.timetable;
  if (turn % timetable.period() != 0) {
    return;
  }
  const Cycles time = last_arrival + m_fast_forward.skipped_cycles();
  if (turn / timetable.period() == timetable.steady_steps().begin + 1) {
    m_first_step_end = time;
  }
  m_longest_step = std::max(m_longest_step, time - std::exchange(m_step_began, time));
}

Count System::turns_to_skip(Count turn, Cycles last_arrival) {
  if (!m_fast_forward.watches(turn)) {
    return 0;
  }
  std::ranges::for_each(m_chips, &Chip::settle);
  FastForward::Snapshot now{turn, m_host ? m_host->pending_waits() : std::vector<Cycles>(),
                            profile_at(last_arrival)};
  // The time that each chip waited for the others is not in the profile yet.
  for (const auto& [chip, arrival] : m_at_step) {
    now.pending_waits.push_back(last_arrival - arrival);
  }
  return m_fast_forward.observe(std::move(now));
}

Profile System::profile_at(Cycles time) const {
  Profile profile;
  profile.cycles = time;
  profile.tiles.reserve(m_programs.size() * m_machine.tiles);
  for (std::size_t chip = 0; chip < m_programs.size(); ++chip) {
    m_chips[chip].add_to(profile, time);
  }
  return profile;
}

/// Reports a deadlock. The kernel returns quietly when events run out, even if programs are
/// unfinished.
void System::require_finished() const {
  constexpr std::size_t most_named = 8;
  m_timeline.rethrow_failure();
  std::vector<std::string> waits;
  for (auto chip = m_chips.begin(); chip != m_chips.end() && waits.size() < most_named; ++chip) {
    std::ranges::move(chip->waits(), std::back_inserter(waits));
  }
  if (!waits.empty()) {
    throw InternalError(fmt::format("deadlock: {}", fmt::join(waits, "; ")));
  }
}

Profile System::profile() const {
  require_finished();
  Cycles end;
  for (const Chip& chip : m_chips) {
    end = std::max(end, chip.latest_clock());
  }
  Profile profile = profile_at(end);
  // This stands only if no steady step was seen whole. A pipeline's slowest stage sets its pace.
  const Cycles whole_run = end + m_fast_forward.skipped_cycles();
  profile.step_cycles = std::max(m_longest_step, whole_run - m_step_began);
  m_fast_forward.complete(profile);
  // Of two training steps the first waits for the host to start, so the second is the steady one.
  if (const Timetable& timetable = m_programs.front().program.timetable;
      timetable.update_lag && timetable.steps == 2 && !timetable.overlaps_steps) {
    profile.step_cycles = whole_run - m_step_began;
  }
  profile.first_step_cycles = m_first_step_end.value_or(whole_run);
  if (m_recorder != nullptr) {
    m_recorder->note_end(end, m_fast_forward.skips());
  }
  for (const StateCycles& states : profile.tiles) {
    ensure(std::ranges::min(states.cycles) >= Cycles(0), "a tile spent negative cycles");
    ensure(states.total() == profile.cycles, "a tile's cycles do not add up to the run's");
    profile.all_tiles.add(states, m_replicas);
  }
  total_events(profile, m_programs, m_replicas, m_machine);
  const Count spare_chips = m_machine.chips - m_replicas * std::ssize(m_programs);
  profile.all_tiles[TileState::Idle] += profile.cycles * (m_machine.tiles * spare_chips);
  return profile;
}

}  // namespace tilesim::hardware
