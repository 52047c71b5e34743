#include "sim/input/run_settings.hpp"

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "sim/input/imports.hpp"
#include "sim/input/ops/keys.hpp"

namespace tilesim::input {
namespace {

Count read_io_tiles(const Field& field, const Machine& machine) {
  constexpr Count fewest = 32;  // PopART's rule.
  const Count count = field.integer(0);
  if (count != 0 && (count < fewest || count % 2 != 0 || count >= machine.tiles)) {
    field.refuse(
        fmt::format("a chip of {} cannot have {} for IO", counted(machine.tiles, "tile"), count),
        fmt::format("use 0, or an even number from {} that leaves some tiles to compute", fewest));
  }
  return count;
}

compiler::BatchSerialisation read_batch(const Field& keys) {
  using enum compiler::SliceSchedule;
  if (keys.is_number()) {
    keys.refuse("a number alone is no setting", fmt::format("write {{factor: {}}}", keys.text()));
  }
  keys.allow_only({"factor", "schedule", "concat_on"});
  compiler::BatchSerialisation batch;
  if (const std::optional<Field> factor = keys.find("factor")) {
    batch.factor = factor->integer(1, limits::batch_slices);
  }
  if (const std::optional<Field> schedule = keys.find("schedule")) {
    batch.schedule =
        schedule->choice<compiler::SliceSchedule>({{"isomorphic", Isomorphic},
                                                   {"scheduler", Scheduler},
                                                   {"overlap_on_io", OverlapOnIo},
                                                   {"overlap_on_compute", OverlapOnCompute}});
  }
  if (const std::optional<Field> changes = keys.find("concat_on")) {
    batch.concat_on_chip = batch.concat_on_phase = batch.concat_on_stage = false;
    for (const Field& change : changes->items()) {
      bool* const flag = change.choice<bool*>({{"chip", &batch.concat_on_chip},
                                               {"execution_phase", &batch.concat_on_phase},
                                               {"stage", &batch.concat_on_stage}});
      *flag = true;
    }
  }
  return batch;
}

compiler::HostOverlap read_host_overlap(const Field& field, Count io_tiles) {
  using enum compiler::HostOverlap;
  const auto overlap = field.choice<compiler::HostOverlap>(
      {{"just_in_time", JustInTime}, {"inner_loop", InnerLoop}, {"loops", Loops}});
  if (overlap != JustInTime && io_tiles == 0) {
    field.refuse("only IO tiles can transfer while others compute",
                 "set run.io_tiles to 32 or more");
  }
  return overlap;
}

compiler::PlaceSettings read_place(const Field& run) {
  using enum compiler::PlaceMode;
  compiler::PlaceSettings place;
  if (const std::optional<Field> mode = run.find("place")) {
    place.mode = mode->choice<compiler::PlaceMode>(
        {{"manual", Manual}, {"chips", Chips}, {"stages", Stages}});
  }
  if (const std::optional<Field> chips = run.find("chips_per_replica")) {
    place.chips = chips->integer(1, place.mode == Stages ? limits::pipeline_stages : limits::chips);
    place.chips_origin = chips->origin();
  }
  return place;
}

void check_run_keys(const Field& run) {
  Words keys{"seed",
             "steps",
             "replicas",
             "io_tiles",
             "merge_exchanges",
             "prefetch_depth",
             "host_overlap",
             "batch_serialization",
             "place",
             "chips_per_replica",
             "isolate",
             "outline",
             "tokens_per_replica"};
  keys.insert(keys.end(), import_keys().begin(), import_keys().end());
  // The defaults of the ops' own keys.
  keys.insert(keys.end(), {"partials", "memory_proportion", "cost_model", "wide_weight_loads",
                           "fast_reduce", "staged_reduce", "stable_softmax", "stable_norm"});
  run.allow_only(keys);
}

}  // namespace

compiler::RunSettings read_run_settings(const Field& run, const Machine& machine) {
  check_run_keys(run);
  compiler::RunSettings settings;
  const auto read_count = [&](const char* key, Count& count, Count least, Count most) {
    if (const std::optional<Field> field = run.find(key)) {
      count = field->integer(least, most);
    }
  };
  read_count("seed", settings.seed, 0, INT64_MAX);
  read_count("steps", settings.steps, 1, most_steps);
  read_count("replicas", settings.replicas, 1, limits::chips);
  read_count("prefetch_depth", settings.prefetch_depth, 0, limits::prefetch_depth);
  if (const std::optional<Field> tiles = run.find("io_tiles")) {
    settings.io_tiles = read_io_tiles(*tiles, machine);
  }
  settings.merge_exchanges = read_flag(run, "merge_exchanges", true);
  if (const std::optional<Field> overlap = run.find("host_overlap")) {
    settings.host_overlap = read_host_overlap(*overlap, settings.io_tiles);
  }
  if (const std::optional<Field> batch = run.find("batch_serialization")) {
    settings.batch = read_batch(*batch);
  }
  settings.place = read_place(run);
  settings.isolate = read_flag(run, "isolate");
  settings.outline = read_flag(run, "outline", true);
  if (const std::optional<Field> tokens = run.find("tokens_per_replica")) {
    settings.tokens_per_replica = tokens->number(0, static_cast<double>(limits::tensor_elements));
  }
  settings.op_defaults =
      read_op_options(run, {.stable_softmax = read_flag(run, "stable_softmax", true),
                            .stable_norm = read_flag(run, "stable_norm", true)});
  return settings;
}

}  // namespace tilesim::input
