#include "models/hardware/system.hpp"

namespace tilesim {

System::System(const sc_core::sc_module_name& name, const Machine& machine, const Program& program,
               const HardwareOptions& options)
    : sc_module(name), m_machine(machine), m_chip("chip0", machine, program, options) {
  if (options.allocation == nullptr) {
    return;
  }
  for (const Constant& constant : program.constants) {
    const Variable& variable = program[constant.variable];
    const Elements elements = memory(variable.tile)[constant.variable];
    for (Count i = 0; i < variable.elements; ++i) {
      elements.set(i, constant.value);
    }
  }
}

Profile System::profile() const {
  Profile profile = m_chip.profile();
  profile.all_tiles[TileState::Idle] += profile.cycles * m_machine.tiles * (m_machine.chips - 1);
  return profile;
}

}  // namespace tilesim
