#pragma once

#include "models/hardware/chip.hpp"

namespace tilesim {

/// The whole machine. Build it while a Kernel lives, run the kernel, then read the profile.
///
/// Parameters: `chips`.
/// Behaviour:  the program runs on the first chip. The others idle, so they are counted and not
///             built.
class System final : public sc_core::sc_module {
 public:
  System(const sc_core::sc_module_name& name, const Machine& machine, const Program& program,
         const HardwareOptions& options = {});

  /// For loading inputs before the run, and reading outputs after it.
  TileMemory& memory(TileId tile) { return m_chip.memory(tile); }

  Profile profile() const;

 private:
  const Machine& m_machine;
  Chip m_chip;
};

}  // namespace tilesim
