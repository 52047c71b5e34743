#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <string_view>
#include <vector>

#include "models/core/units.hpp"

namespace tilesim::run {

/// What a chip spends a training run on. docs/reports.md defines each.
enum class TimePart : std::uint8_t {
  Forward,
  Recomputation,
  Backward,
  Collectives,
  Update,
  Transfers,
  Bubbles,
};
inline constexpr auto time_part_names = std::to_array<std::string_view>(
    {"forward", "recomputation", "backward", "collectives", "update", "transfers", "bubbles"});

/// What a tile's memory holds in a training run.
enum class MemoryPart : std::uint8_t {
  Weights,
  Gradients,
  OptimiserState,
  Stashes,
  Activations,
  Code,
  Gaps,
};
inline constexpr auto memory_part_names = std::to_array<std::string_view>(
    {"weights", "gradients", "optimiser_state", "stashes", "activations", "code", "gaps"});

/// A quantity that is divided into named parts.
template <class Part, class Quantity, std::size_t count>
struct Parts {
  std::array<Quantity, count> amounts{};

  Quantity& operator[](Part part) { return amounts.at(index(part)); }
  Quantity operator[](Part part) const { return amounts.at(index(part)); }
  Quantity total() const { return std::accumulate(amounts.begin(), amounts.end(), Quantity(0)); }
  Part largest() const { return id_at<Part>(std::ranges::max_element(amounts) - amounts.begin()); }
};

using TimeParts = Parts<TimePart, Cycles, time_part_names.size()>;
using MemoryParts = Parts<MemoryPart, Bytes, memory_part_names.size()>;

/// The figures of a training step that its schedule alone gives.
struct TrainingStep {
  Count turns = 1;                   ///< The turns of a step, without the update's.
  std::vector<Count> stash_slots{};  ///< By forward stage.
  std::optional<Count> samples{};    ///< Over all micro-batches and replicas, if the inputs agree.
  bool has_calls = false;
  Count chips = 1;       ///< Of one replica, as are the remote bytes.
  Bytes remote_weights;  ///< What lies in remote memory.
  Bytes remote_state;
};

/// How a training run's memory divides.
struct TrainingMemory {
  MemoryParts fullest_tile;
  std::vector<MemoryParts> chips{};  ///< Each is the sum over the chip's tiles.
};

/// How a training run's cycles divide. The parts of each add up to the run's cycles.
struct TrainingTime {
  TimeParts mean;
  std::vector<TimeParts> chips{};
};

}  // namespace tilesim::run
