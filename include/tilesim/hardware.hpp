#pragma once

/// The SystemC system itself, for joining other models to it. docs/architecture.md has an example.

#include <tlm>
#include <vector>

#include "models/hardware/kernel.hpp"
#include "models/hardware/request.hpp"
#include "tilesim/tilesim.hpp"

namespace tilesim {
namespace compiler {
struct Compiled;
}
namespace hardware {
class System;
}

using hardware::Kernel;
using hardware::Request;

/// A workload's programs, and the number of replicas that run them.
struct ReplicatedPrograms {
  std::shared_ptr<const compiler::Compiled> compiled;
  Count replicas = 1;
};

/// The programs of a workload: one for each chip of a replica.
class Compiled {
 public:
  explicit Compiled(compiler::Compiled&& compiled);

  ReplicatedPrograms deployment(Count replicas) const { return {m_compiled, replicas}; }

 private:
  std::shared_ptr<const compiler::Compiled> m_compiled;
};

Compiled compile(const Workload& workload, const Machine& machine);

struct HardwareOptions {
  /// Without its own host, the system needs a model bound to each `host_socket`.
  bool has_own_host = true;
  /// Without its own attached memory, the system needs a model bound to each `memory_socket`.
  bool has_own_memory = true;
};

/// The whole machine, as SystemC modules. Build it while a Kernel lives, run the kernel, and then
/// read the profile. The machine must outlive it.
class System {
 public:
  System(const sc_core::sc_module_name& name, const Machine& machine, ReplicatedPrograms programs,
         const HardwareOptions& options = {});
  ~System();

  /// There are no gateways if no program leaves its chip through one.
  Count gateways() const;
  tlm::tlm_initiator_socket<>& host_socket(Count gateway);

  /// The chips that use their attached memory, if `has_own_memory` is false.
  std::vector<Count> chips_with_memory() const;
  tlm::tlm_initiator_socket<>& memory_socket(Count chip);

  /// Rethrows what a module threw, and reports a deadlock.
  Profile profile() const;

 private:
  ReplicatedPrograms m_programs;
  std::unique_ptr<hardware::System> m_system;
};

}  // namespace tilesim
