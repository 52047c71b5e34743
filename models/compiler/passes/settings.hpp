#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/compiler/ops/search_options.hpp"
#include "models/compiler/passes/train_settings.hpp"
#include "models/core/errors.hpp"
#include "models/machine/machine.hpp"
#include "models/tensor/interval.hpp"

namespace tilesim::compiler {

enum class SliceSchedule : std::uint8_t { Isomorphic, Scheduler, OverlapOnIo, OverlapOnCompute };
enum class HostOverlap : std::uint8_t { JustInTime, InnerLoop, Loops };

struct BatchSerialisation {
  Count factor = 1;
  SliceSchedule schedule = SliceSchedule::Isomorphic;
  /// Whether slices are joined before they pass to an op that differs in this.
  bool concat_on_chip = true;
  bool concat_on_phase = true;
  bool concat_on_stage = true;
};

enum class PlaceMode : std::uint8_t { Manual, Chips, Stages };

/// A stretch of ops that overflowed its chip, and so takes more memory than was counted.
struct Crowding {
  Interval items;  ///< Of the workload's `OpChain`.
  double factor = 1;
};

/// How ops are spread over the chips of a replica.
struct PlaceSettings {
  PlaceMode mode = PlaceMode::Manual;
  std::optional<Count> chips{};          ///< Of a replica. By default, the fewest that fit.
  Origin chips_origin{};                 ///< Where the user gave that.
  std::optional<Count> machine_chips{};  ///< Of all replicas, if the user has fixed their number.
  std::vector<Crowding> crowdings{};     ///< What earlier attempts have shown.

  bool is_automatic() const { return mode != PlaceMode::Manual; }
};

/// A workload's `run` and `train` keys.
struct RunSettings {
  Count seed = 0;
  Count steps = 1;
  Count replicas = 1;
  Count io_tiles = 0;
  bool merge_exchanges = true;
  Count prefetch_depth = 1;
  HostOverlap host_overlap = HostOverlap::JustInTime;
  BatchSerialisation batch{};
  PlaceSettings place{};
  bool isolate = false;
  bool outline = true;  ///< Repeated blocks and serial rounds share their code.
  OpDefaults op_defaults{};
  std::optional<double> tokens_per_replica{};  ///< In one step of a language model.
  std::optional<TrainSettings> train{};

  /// Of one replica in the whole run. In inference each step is one.
  Count micro_batches() const { return checked_product(steps, train ? train->accumulation : 1); }

  /// With one micro-batch there is nothing to overlap with.
  bool overlaps_host() const {
    if (train && host_overlap == HostOverlap::InnerLoop) {
      return train->accumulation > 1;
    }
    return host_overlap != HostOverlap::JustInTime && micro_batches() > 1;
  }

  /// The IO tiles are a chip's last.
  TileSet compute_tiles(const Machine& machine) const {
    return {TileId{0}, machine.tiles - io_tiles};
  }
  TileSet io_tile_set(const Machine& machine) const {
    return {id_at<TileId>(machine.tiles - io_tiles), io_tiles};
  }
};

}  // namespace tilesim::compiler
