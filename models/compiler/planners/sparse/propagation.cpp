#include "models/compiler/planners/sparse/propagation.hpp"

#include <algorithm>

namespace tilesim::compiler::sparse {
namespace {

/// The steps of every visit, starting with the tile's own cell. Nothing shifts after the last
/// compute.
LoopSteps all_visits(const Xyz& partition, const Overflow& overflow, Count computes_per_visit) {
  LoopSteps steps;
  const auto shift = [&](LoopStep step, Count ring) {
    if (ring > 1) {
      steps.push_back(step);
    }
  };
  for (Count x = 0; x < overflow.reach.x; ++x) {
    if (x > 0) {
      steps.push_back(LoopStep::TestBitmap);
    }
    for (Count y = 0; y < overflow.reach.y && overflow.has_x_distance[x]; ++y) {
      for (Count z = 0; z < computes_per_visit; ++z) {
        steps.push_back(LoopStep::Compute);
        shift(LoopStep::ShiftZ, computes_per_visit);
      }
      shift(LoopStep::ShiftY, partition.y);
    }
    shift(LoopStep::ShiftX, partition.x);
  }
  while (steps.back() != LoopStep::Compute) {
    steps.pop_back();
  }
  return steps;
}

}  // namespace

LoopSteps overflow_steps(const Xyz& partition, const Overflow& overflow, bool shifts_z) {
  LoopSteps steps = all_visits(partition, overflow, shifts_z ? partition.z : 1);
  const auto changes_cell = [](LoopStep step) {
    return step == LoopStep::ShiftX || step == LoopStep::ShiftY;
  };
  steps.erase(steps.begin(), std::ranges::find_if(steps, changes_cell));
  return steps;
}

LoopSteps steps_after_distribution(const Geometry& geometry, const Overflow& overflow) {
  const Xyz& parts = geometry.partition();
  const auto [groups, x, y, z] = geometry.initial_distribution;
  if (z < parts.z) {
    // A tile lacks some buckets of its own cell, so only the very first compute is done already.
    LoopSteps steps = all_visits(parts, overflow, parts.z);
    steps.erase(steps.begin());
    return steps;
  }
  const bool covers_x = overflow.reach.x == 1 || x == parts.x;
  const bool covers_y = overflow.reach.y == 1 || y == parts.y;
  return covers_x && covers_y ? LoopSteps{} : overflow_steps(parts, overflow, true);
}

LoopSteps round_trip(const Xyz& partition, const Overflow& overflow) {
  LoopSteps steps = all_visits(partition, overflow, partition.z);
  const auto finish_ring = [&](LoopStep step, Count ring, Count reach) {
    steps.insert(steps.end(), reach > 1 ? ring - reach + 1 : 0, step);
  };
  finish_ring(LoopStep::ShiftX, partition.x, overflow.reach.x);
  finish_ring(LoopStep::ShiftY, partition.y, overflow.reach.y);
  finish_ring(LoopStep::ShiftZ, partition.z, overflow.reach.z);
  return steps;
}

std::vector<Xyz> offsets_of(const LoopSteps& steps) {
  std::vector<Xyz> offsets;
  Xyz shifted{0, 0, 0};
  for (const LoopStep step : steps) {
    shifted.x += step == LoopStep::ShiftX ? 1 : 0;
    shifted.y += step == LoopStep::ShiftY ? 1 : 0;
    shifted.z += step == LoopStep::ShiftZ ? 1 : 0;
    if (step == LoopStep::Compute) {
      offsets.push_back(shifted);
    }
  }
  return offsets;
}

}  // namespace tilesim::compiler::sparse
