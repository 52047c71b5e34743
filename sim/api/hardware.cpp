#include <tilesim/hardware.hpp>

#include "models/hardware/system.hpp"
#include "sim/run/build.hpp"

namespace tilesim {

Compiled::Compiled(compiler::Compiled&& compiled)
    : m_compiled(std::make_shared<compiler::Compiled>(std::move(compiled))) {}

Compiled compile(const Workload& workload, const Machine& machine) {
  return Compiled(run::build_to_fit({machine, *workload}, {}).compiled);
}

System::System(const sc_core::sc_module_name& name, const Machine& machine,
               ReplicatedPrograms programs, const HardwareOptions& options)
    : m_programs(std::move(programs)),
      m_system(std::make_unique<hardware::System>(
          name, machine, m_programs.compiled->deployment(m_programs.replicas),
          hardware::HardwareOptions{.has_own_host = options.has_own_host,
                                    .has_own_memory = options.has_own_memory})) {}

System::~System() = default;

Count System::gateways() const {
  return m_system->gateways();
}

tlm::tlm_initiator_socket<>& System::host_socket(Count gateway) {
  return m_system->host_socket(gateway);
}

std::vector<Count> System::chips_with_memory() const {
  return m_system->chips_with_memory();
}

tlm::tlm_initiator_socket<>& System::memory_socket(Count chip) {
  return m_system->memory_socket(chip);
}

Profile System::profile() const {
  return m_system->profile();
}

}  // namespace tilesim
