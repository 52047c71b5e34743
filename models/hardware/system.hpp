#pragma once

#include <deque>

#include "models/hardware/attached_memory.hpp"
#include "models/hardware/chip.hpp"
#include "models/hardware/chip_links.hpp"
#include "models/hardware/fast_forward.hpp"
#include "models/hardware/gateway.hpp"
#include "models/hardware/host.hpp"
#include "models/hardware/options.hpp"
#include "models/hardware/remote_memory.hpp"
#include "models/program/streams/deployment.hpp"

namespace tilesim::hardware {

/// The whole machine. Build it while a Kernel lives, run the kernel, then read the profile.
///
/// Parameters: `chips`, `gateway.chips`, `sync.global_cycles`, `sync.card_latency`.
/// Behaviour:  each replica takes the next chips. Those left over idle, so they are counted and not
///             built. Replicas run in lockstep, so the first stands for all whose values or
///             trace are not wanted. All chips meet at the sync that begins a step. With its own
///             host and memory, and without values, the step loop is fast-forwarded.
class System final : public sc_core::sc_module {
 public:
  System(const sc_core::sc_module_name& name, const Machine& machine, const Deployment& deployment,
         const HardwareOptions& options = {});
  ~System() override;

  /// There are no gateways if no program leaves its chip through one.
  Count gateways() const { return std::ssize(m_gateways); }
  tlm::tlm_initiator_socket<>& host_socket(Count gateway);

  /// The chips whose attached memory is left to the user's models, in ascending order.
  std::vector<Count> chips_with_memory() const;
  tlm::tlm_initiator_socket<>& memory_socket(Count chip);

  /// For loading inputs before the run, and reading outputs after it.
  Memories memories_of(Count replica, Count chip);
  std::vector<std::byte>& remote_slot(Count replica, Count slot);

  /// After the kernel has run. Rethrows what a module threw, and reports a deadlock.
  Profile profile() const;

 private:
  /// A dummy module that makes teardown take linear time. SystemC searches its module list from the
  /// front for a dying module, and moves the newest into the gap. So once an early module has died,
  /// the rest are found at once if they die newest first. Two are needed, since the kernel has a
  /// newer module of its own.
  struct EarlyModule final : sc_module {
    explicit EarlyModule(const sc_core::sc_module_name& name) : sc_module(name) {}
  };

  void add_chip(ChipAddress address, std::span<const Count> stands_for,
                const HardwareOptions& options);
  Gateway& gateway_of(Count chip);
  void connect_ports(Chip& chip, const HardwareOptions& options);
  void connect(const Deployment& deployment, const HardwareOptions& options);
  void dismantle();
  void reach_step(Count chip, const Release& release);
  void begin_step(Cycles last_arrival);
  void time_steps(Count turn, Cycles last_arrival);
  Count turns_to_skip(Count turn, Cycles last_arrival);
  Profile profile_at(Cycles time) const;
  void require_finished() const;

  const Machine& m_machine;
  std::deque<EarlyModule> m_early_modules;
  Timeline m_timeline;
  AddressMap m_addresses;
  Decoder m_decoder;
  std::deque<LoadedProgram> m_programs;
  Count m_replicas;
  /// For each replica that is built, those that it stands for. Its own number comes first.
  std::vector<std::vector<Count>> m_built;
  Lockstep m_lockstep;
  std::deque<Chip> m_chips;  ///< Of the replicas that are built.
  std::optional<ChipLinks> m_links;
  std::map<Count, Gateway> m_gateways;
  std::optional<AttachedMemory> m_attached;
  std::map<Count, Initiator*> m_free_memory_ports;  ///< By chip, for the user's models.
  std::optional<RemoteMemory> m_remote;
  std::optional<Host> m_host;

  Recorder* m_recorder;
  Cycles m_global_sync;  ///< Of all the chips that work.
  FastForward m_fast_forward;
  std::optional<Cycles> m_first_step_end;
  Cycles m_step_began;
  Cycles m_longest_step;
  std::map<Count, Cycles> m_at_step;  ///< When each chip reached the sync that begins a step.
};

}  // namespace tilesim::hardware
