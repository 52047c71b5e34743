#include "models/compiler/planners/sparse/itinerary.hpp"

#include <algorithm>

namespace tilesim::sparse {
namespace {

/// Every visit, the one at home too, up to the last compute.
Itinerary all_visits(const Xyz& partition, const Overflow& overflow, Count computes_per_visit) {
  Itinerary moves;
  const auto shift = [&](Move move, Count ring) {
    if (ring > 1) {
      moves.push_back(move);
    }
  };
  for (Count x = 0; x < overflow.reach.x; ++x) {
    if (x > 0) {
      moves.push_back(Move::TestBitmap);
    }
    for (Count y = 0; y < overflow.reach.y && overflow.has_x_distance[x]; ++y) {
      for (Count z = 0; z < computes_per_visit; ++z) {
        moves.push_back(Move::Compute);
        shift(Move::ShiftZ, computes_per_visit);
      }
      shift(Move::ShiftY, partition.y);
    }
    shift(Move::ShiftX, partition.x);
  }
  while (moves.back() != Move::Compute) {
    moves.pop_back();
  }
  return moves;
}

}  // namespace

Itinerary visits_abroad(const Xyz& partition, const Overflow& overflow, bool shifts_z) {
  Itinerary moves = all_visits(partition, overflow, shifts_z ? partition.z : 1);
  const auto leaves_home = [](Move move) { return move == Move::ShiftX || move == Move::ShiftY; };
  moves.erase(moves.begin(), std::ranges::find_if(moves, leaves_home));
  return moves;
}

Itinerary round_trip(const Xyz& partition, const Overflow& overflow) {
  Itinerary moves = all_visits(partition, overflow, partition.z);
  const auto finish_ring = [&](Move move, Count ring, Count reach) {
    moves.insert(moves.end(), reach > 1 ? ring - reach + 1 : 0, move);
  };
  finish_ring(Move::ShiftX, partition.x, overflow.reach.x);
  finish_ring(Move::ShiftY, partition.y, overflow.reach.y);
  finish_ring(Move::ShiftZ, partition.z, overflow.reach.z);
  return moves;
}

std::vector<Xyz> offsets_of(const Itinerary& itinerary) {
  std::vector<Xyz> offsets;
  Xyz shifted{0, 0, 0};
  for (const Move move : itinerary) {
    shifted.x += move == Move::ShiftX ? 1 : 0;
    shifted.y += move == Move::ShiftY ? 1 : 0;
    shifted.z += move == Move::ShiftZ ? 1 : 0;
    if (move == Move::Compute) {
      offsets.push_back(shifted);
    }
  }
  return offsets;
}

}  // namespace tilesim::sparse
