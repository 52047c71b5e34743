#pragma once

#include "models/hardware/loaded_program.hpp"

/// Proofs about the order of a program's syncs, which tell what short cuts are exact for it.
///
/// A short cut holds some tiles back, although their clocks are behind the kernel's time. That is
/// harmless as long as none of them then causes an event that should have come sooner. Both proofs
/// are cautious: they may refuse a program that is in fact safe.
namespace tilesim::hardware {

/// Whether each transfer begins only after the one before it has ended. All the tiles may then wait
/// for each transfer, even those that take no part in it.
bool has_serial_transfers(const LoadedProgram& loaded);

/// Whether tiles may wait for each other at the entries of functions, without delaying any sync.
bool may_pause_at_calls(const LoadedProgram& loaded);

}  // namespace tilesim::hardware
