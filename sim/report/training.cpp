#include "sim/report/training.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "models/core/wording.hpp"
#include "sim/report/figures.hpp"
#include "sim/report/named_counts.hpp"
#include "sim/report/table.hpp"
#include "sim/run/memory_savings.hpp"

namespace tilesim::report {
namespace {

Json training_chips_json(const run::Result& result, const run::Simulation& simulation) {
  Json chips = Json::array();
  const std::span per_tile = simulation.memory.per_tile;
  for (Count chip = 0; chip < result.training->chips; ++chip) {
    Bytes peak;
    if (!per_tile.empty()) {
      peak = std::ranges::max(per_tile.subspan(chip * result.machine.tiles, result.machine.tiles));
    }
    const run::TimeParts& time = simulation.training->chips[chip];
    const run::MemoryParts& memory = simulation.memory.training->chips[chip];
    chips.push_back({{"cycles", named_counts(run::time_part_names, time.amounts)},
                     {"memory", named_counts(run::memory_part_names, memory.amounts)},
                     {"peak_tile_bytes", peak.count()}});
  }
  return chips;
}

std::string step_text(const run::Result& result) {
  const run::TrainingStep& step = *result.training;
  const Count micro_batches = result.run.train->accumulation;
  std::string text =
      fmt::format("{} micro-batch{}", with_commas(micro_batches), micro_batches == 1 ? "" : "es");
  if (step.stash_slots.size() > 1) {
    text += fmt::format(" through {} in {}", counted(std::ssize(step.stash_slots), "stage"),
                        counted(step.turns, "turn"));
  }
  if (result.simulation) {
    text += ", " + si_text(result.machine.seconds(result.simulation->profile.step_cycles), "s");
  }
  if (const std::optional<double> rate = result.samples_per_second()) {
    text += fmt::format(", {} samples a second", figure_text(*rate));
  }
  return text;
}

std::vector<TableRow> step_rows(const run::Result& result) {
  const run::TrainingStep& step = *result.training;
  std::vector<TableRow> rows{{"Each step   ", step_text(result)}};
  if (step.stash_slots.size() > 1) {
    rows.push_back({"Stash slots", fmt::to_string(fmt::join(step.stash_slots, ", "))});
  }
  if (step.remote_weights + step.remote_state > Bytes(0)) {
    rows.push_back(
        {"Remote", fmt::format("{} of optimiser state and {} of weights for each replica",
                               size_text(step.remote_state), size_text(step.remote_weights))});
  }
  return rows;
}

/// A table of how a step's time divides, beside one of how its memory does.
std::string parts_table(const run::Result& result, const run::Simulation& simulation) {
  static_assert(run::time_part_names.size() == run::memory_part_names.size());
  const run::TimeParts& time = simulation.training->mean;
  const run::TrainingMemory& memory = *simulation.memory.training;
  const run::MemoryParts& chip =
      memory.chips[index(simulation.memory.fullest_tile) / result.machine.tiles];
  std::vector<TableRow> rows{{"time", "cycles", "share", "  memory", "fullest tile", "its chip"}};
  for (std::size_t part = 0; part < time.amounts.size(); ++part) {
    const Count cycles = time.amounts.at(part).count();
    rows.push_back({in_words(run::time_part_names.at(part)), with_commas(cycles),
                    percent_text(cycles, time.total().count()),
                    "  " + in_words(run::memory_part_names.at(part)),
                    size_text(memory.fullest_tile.amounts.at(part)),
                    size_text(chip.amounts.at(part))});
  }
  return table_text(rows, "<>><>>");
}

/// Whether a saving shrinks a part of the memory. Activations and stashes always shrink together.
bool shrinks(const run::MemorySaving& saving, run::MemoryPart part) {
  const auto is_kept = [](run::MemoryPart one) {
    return one == run::MemoryPart::Stashes || one == run::MemoryPart::Activations;
  };
  return saving.part == part || (is_kept(part) && is_kept(saving.part));
}

std::vector<std::string> remedies_for(const run::Result& result, run::MemoryPart part) {
  std::vector<run::MemorySaving> savings = run::exact_savings(result);
  std::ranges::copy(run::rounding_savings(result), std::back_inserter(savings));
  std::vector<std::string> remedies;
  for (const run::MemorySaving& saving : savings) {
    if (shrinks(saving, part)) {
      remedies.push_back("set " + saving.assignment());
    }
  }
  if (part == run::MemoryPart::Stashes || part == run::MemoryPart::Activations) {
    remedies.emplace_back("make the micro-batch smaller and raise train.accumulation");
  } else {
    remedies.emplace_back(run::saving_by_stages(result) ? "set run.place=stages"
                                                        : "spread the ops over more chips");
  }
  return remedies;
}

}  // namespace

Json training_json(const run::Result& result) {
  const run::TrainingStep& step = result.training.value();
  Json json{
      {"micro_batches", result.run.train->accumulation},
      {"stages", step.stash_slots.size()},
      {"turns", step.turns},
      {"stash_slots", step.stash_slots},
      {"remote_bytes",
       {{"weights", step.remote_weights.count()}, {"optimiser_state", step.remote_state.count()}}}};
  if (step.samples) {
    json["samples_per_step"] = *step.samples;
  }
  if (const std::optional<double> rate = result.samples_per_second()) {
    json["samples_per_second"] = *rate;
  }
  if (const std::optional<run::Simulation>& simulation = result.simulation) {
    json["cycles"] = named_counts(run::time_part_names, simulation->training->mean.amounts);
    json["memory"] =
        named_counts(run::memory_part_names, simulation->memory.training->fullest_tile.amounts);
    json["chips"] = training_chips_json(result, *simulation);
  }
  return json;
}

std::string training_text(const run::Result& result) {
  const std::string table = result.simulation ? parts_table(result, *result.simulation) + "\n" : "";
  return table + table_text(step_rows(result), "<<");
}

std::string training_overflow_cause(const run::Result& result, const run::MemoryParts& parts,
                                    std::string_view whole) {
  run::MemoryParts tensors = parts;
  tensors[run::MemoryPart::Code] = tensors[run::MemoryPart::Gaps] = Bytes(0);
  const run::MemoryPart largest = tensors.largest();
  return fmt::format("the largest part of {} is its {}, with {}; {}, or use more tiles", whole,
                     in_words(run::memory_part_names.at(index(largest))), size_text(parts[largest]),
                     fmt::join(remedies_for(result, largest), ", "));
}

}  // namespace tilesim::report
