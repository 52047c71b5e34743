#pragma once

#include "models/compiler/site.hpp"

/// Each adds one unit of the schedule to the site, and fills in its ops' tasks for one step.
namespace tilesim {

void add_planned_unit(Site& site, const Unit& unit);

/// Loads and stores: per segment the copies to the pads, one sync, and the copies from the pads.
void add_exchange(Site& site, OpId id);

/// Copies between tile sets, chips or stages. Those that cross links do so together.
void add_copies(Site& site, const Unit& unit);

}  // namespace tilesim
