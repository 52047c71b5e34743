#pragma once

namespace tilesim {

/// The tile-cycles a second that SystemC reaches on this computer, just now, when a clock wakes
/// each of a chip's tiles to do nothing. A simulator that steps every cycle cannot be quicker.
double clocked_floor();

}  // namespace tilesim
