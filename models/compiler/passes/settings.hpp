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
  /// Whether slices are joined before they pass to an op on another chip, in another execution
  /// phase, or in another stage.
  bool concat_on_chip = true;
  bool concat_on_phase = true;
  bool concat_on_stage = true;
};

enum class PlaceMode : std::uint8_t { Manual, Chips, Stages };

/// A correction to automatic placement. These ops overflowed their chip in an earlier attempt, so
/// their memory is now counted `factor` times.
struct Crowding {
  Interval items;  ///< Positions in the workload's `OpChain`.
  double factor = 1;
};

/// How ops are spread over the chips of a replica.
struct PlaceSettings {
  PlaceMode mode = PlaceMode::Manual;
  std::optional<Count> chips{};  ///< The chips of one replica. By default, the fewest that fit.
  Origin chips_origin{};         ///< Where the user gave `chips`.
  /// The chips of all replicas together, if the user has fixed their number.
  std::optional<Count> machine_chips{};
  std::vector<Crowding> crowdings{};  ///< Corrections from earlier attempts.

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
  /// The tokens that a replica processes in one step of a language model.
  std::optional<double> tokens_per_replica{};
  std::optional<TrainSettings> train{};

  /// The micro-batches of one replica in the whole run. In inference each step is one.
  Count micro_batches() const { return checked_product(steps, train ? train->accumulation : 1); }

  /// Whether host transfers overlap with compute. That needs more than one micro-batch.
  bool overlaps_host() const {
    if (train && host_overlap == HostOverlap::InnerLoop) {
      return train->accumulation > 1;
    }
    return host_overlap != HostOverlap::JustInTime && micro_batches() > 1;
  }

  /// The tiles that compute. A chip's last tiles are its IO tiles.
  TileSet compute_tiles(const Machine& machine) const {
    return {TileId{0}, machine.tiles - io_tiles};
  }
  TileSet io_tile_set(const Machine& machine) const {
    return {id_at<TileId>(machine.tiles - io_tiles), io_tiles};
  }
};

}  // namespace tilesim::compiler
