#include <algorithm>
#include <limits>

#include <nlohmann/json.hpp>

#include "models/machine/keys.hpp"
#include "sim/report/report.hpp"

namespace tilesim {
namespace {

using Json = nlohmann::ordered_json;

Json& at_dotted_path(Json& object, std::string_view path) {
  std::string pointer = "/" + std::string(path);
  std::ranges::replace(pointer, '.', '/');
  return object[Json::json_pointer(pointer)];
}

/// Figures are in bytes, hertz and seconds.
Json machine_json(const Machine& machine) {
  Json json{{"name", machine.name}};
  for (const MachineKey& key : machine_keys()) {
    Json& value = at_dotted_path(json, key.path);
    if (!key.choices.empty()) {
      value = key.text(machine);
    } else if (key.dimension == Dimension::Time) {
      value = static_cast<double>(key.get(machine)) / picoseconds_per_second;
    } else {
      value = key.get(machine);
    }
  }
  return json;
}

Json named_counts(const auto& names, const auto& quantities) {
  Json json = Json::object();
  for (std::size_t i = 0; i < names.size(); ++i) {
    json[std::string(names.at(i))] = quantities.at(i).count();
  }
  return json;
}

Json phases_json(const Breakdown& cycles) {
  Json json = Json::object();
  for (const PhaseCycles& phase : cycles.phases()) {
    json[phase.name] = phase.cycles.count();
  }
  return json;
}

Json op_json(const PlannedOp& op, const SimulatedOp* simulated) {
  Json json{{"name", op.name}, {"op", op.kind->name}, {"flops", op.flops}};
  json["compute_sets"] = op.compute_sets;
  if (simulated != nullptr) {
    json["cycles"] = simulated->cycles.total().count();
    json["temp_bytes"] = simulated->temp_bytes.count();
    json["phases"] = phases_json(simulated->cycles);
    json["gap"] =
        named_counts(gap_cause_names, Gap(simulated->cycles, op.estimate.cycles).by_activity);
    json["remedy"] = remedy_of(op, *simulated);
  }
  json["estimate"] = {{"cycles", op.estimate.cycles.total().count()},
                      {"temp_bytes", op.estimate.temp_bytes.count()},
                      {"phases", phases_json(op.estimate.cycles)}};
  json["notes"] = op.notes;
  json["plan"] = Json::object();
  for (const auto& [name, fact] : op.facts) {
    at_dotted_path(json["plan"], name) = std::visit([](auto& value) { return Json(value); }, fact);
  }
  return json;
}

Json memory_json(const MemoryResult& memory) {
  Json per_tile = Json::array();
  for (const Bytes bytes : memory.per_tile) {
    per_tile.push_back(bytes.count());
  }
  return {{"fits", memory.fits},
          {"peak_tile_bytes", memory.fullest.total().count()},
          {"peak_tile", index(memory.fullest_tile)},
          {"categories", named_counts(category_names, memory.fullest.categories)},
          {"per_tile", per_tile}};
}

void add_simulated_totals(Json& json, const Profile& profile, const Machine& machine) {
  json["cycles"] = profile.cycles.count();
  json["seconds"] = machine.seconds(profile.cycles);
  json["step_cycles"] = profile.step_cycles.count();
  json["tile_cycles"] = named_counts(tile_state_names, profile.all_tiles.cycles);
  // No program leaves its chip, so nothing crosses the other links.
  json["traffic"] = {{"exchange_sent", profile.traffic.exchange_sent.count()},
                     {"exchange_received", profile.traffic.exchange_received.count()},
                     {"host_in", 0},
                     {"host_out", 0},
                     {"remote_in", 0},
                     {"remote_out", 0},
                     {"link", 0}};
  json["external_syncs"] = 0;
}

}  // namespace

std::string json_report(const Result& result) {
  const Simulation* simulation = result.simulation ? &*result.simulation : nullptr;
  Json json{
      {"version", report_version}, {"machine", machine_json(result.machine)},
      {"seed", result.seed},       {"steps", result.steps},
      {"flops", result.flops()},   {"estimate", {{"cycles", result.estimated_cycles().count()}}}};
  if (simulation != nullptr) {
    add_simulated_totals(json, simulation->profile, result.machine);
  }
  if (result.checks) {
    // JSON has no infinity.
    const double error = std::min(result.largest_error(), std::numeric_limits<double>::max());
    json["check"] = {{"passed", result.check_passed()}, {"max_error", error}};
  }
  Json ops = Json::array();
  Json schedule = Json::array();
  for (std::size_t i = 0; i < result.ops.size(); ++i) {
    ops.push_back(op_json(result.ops[i], simulation != nullptr ? &simulation->ops[i] : nullptr));
  }
  for (const auto& [name, op] : result.schedule) {
    const PlannedOp& planned = result.ops[op];
    schedule.push_back(
        {{"name", name}, {"kind", planned.kind->is_view ? "view" : "compute"}, {"slice", nullptr}});
  }
  json["ops"] = std::move(ops);
  json["schedule"] = std::move(schedule);
  if (simulation != nullptr) {
    json["memory"] = memory_json(simulation->memory);
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace tilesim
