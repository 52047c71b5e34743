#pragma once

/// The SystemC system itself, for joining other models to it. docs/installing.md lists the names
/// that are public.

#include "models/hardware/kernel.hpp"
#include "models/hardware/system.hpp"
#include "tilesim/tilesim.hpp"
