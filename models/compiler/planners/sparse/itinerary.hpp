#pragma once

#include "models/compiler/planners/sparse/partitioner.hpp"

namespace tilesim::sparse {

enum class Move : std::uint8_t { ShiftX, ShiftY, ShiftZ, Compute, TestBitmap };

/// The propagation loops with their trip counts resolved: x outermost, then y, then z.
using Itinerary = std::vector<Move>;

/// For a pass that has done its own cell's buckets at once. The first shift opens the loops. With
/// `shifts_z` off, one compute stands for all of a visit.
Itinerary visits_abroad(const Xyz& partition, const Overflow& overflow, bool shifts_z);

/// For buckets that carry their gradient: from the first compute at home, and round to home again.
Itinerary round_trip(const Xyz& partition, const Overflow& overflow);

/// How far everything has shifted at each compute.
std::vector<Xyz> offsets_of(const Itinerary& itinerary);

}  // namespace tilesim::sparse
