#include "sim/report/json.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include <nlohmann/json.hpp>

#include "sim/input/machine/keys.hpp"
#include "sim/report/energy.hpp"
#include "sim/report/named_counts.hpp"
#include "sim/report/report.hpp"
#include "sim/report/training.hpp"

namespace tilesim::report {
namespace {

/// Every key of a machine, in bytes, hertz, seconds, joules, watts and mm².
Json machine_json(const Machine& machine) {
  Json json{{"name", machine.name}};
  for (const input::MachineKey& key : input::machine_keys()) {
    Json& value = at_dotted_path(json, key.path);
    if (key.is_flag()) {
      value = key.get(machine) != 0;
    } else if (!key.choices.empty()) {
      value = key.text(machine);
    } else if (const Count unit = input::base_units_in_reports(key.dimension); unit > 1) {
      value = static_cast<double>(key.get(machine)) / static_cast<double>(unit);
    } else {
      value = key.get(machine);
    }
  }
  return json;
}

Json phases_json(const compiler::Breakdown& cycles) {
  Json json = Json::object();
  for (const compiler::PhaseCycles& phase : cycles.phases()) {
    json[phase.name] = phase.cycles.count();
  }
  return json;
}

Json op_json(const run::PlannedOp& op, const run::SimulatedOp* simulated) {
  Json json{{"name", op.name}, {"op", op.kind}, {"flops", op.flops}};
  json["family"] = op.family;
  json["chip"] = op.chip;
  json["replica_equal"] = op.is_replica_equal;
  json["compute_sets"] = op.compute_sets;
  if (simulated != nullptr) {
    json["cycles"] = simulated->cycles.total().count();
    json["temp_bytes"] = simulated->temp_bytes.count();
    json["phases"] = phases_json(simulated->cycles);
    json["gap"] =
        named_counts(gap_cause_names, run::Gap(simulated->cycles, op.estimate.cycles).by_activity);
    json["remedy"] = run::remedy_of(op, *simulated);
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

Json transfer_json(const run::PlannedOp& transfer, const run::SimulatedOp* simulated) {
  Json json{{"name", transfer.name},
            {"kind", transfer.kind},
            {"chip", transfer.chip},
            {"replica_equal", transfer.is_replica_equal},
            {"bytes", transfer.bytes.count()}};
  if (simulated != nullptr) {
    json["cycles"] = simulated->cycles.total().count();
    json["phases"] = phases_json(simulated->cycles);
  }
  json["estimate"] = {{"cycles", transfer.estimate.cycles.total().count()},
                      {"phases", phases_json(transfer.estimate.cycles)}};
  return json;
}

/// A list of ops or of transfers. `simulated` is empty for a plan.
Json list_json(std::span<const run::PlannedOp> planned, std::span<const run::SimulatedOp> simulated,
               decltype(op_json) entry_json, bool has_energy) {
  Json list = Json::array();
  for (std::size_t i = 0; i < planned.size(); ++i) {
    list.push_back(entry_json(planned[i], simulated.empty() ? nullptr : &simulated[i]));
    if (has_energy) {
      list.back()["joules"] = simulated[i].joules;
    }
  }
  return list;
}

Json schedule_json(std::span<const run::ScheduledOp> schedule) {
  Json list = Json::array();
  for (const run::ScheduledOp& op : schedule) {
    list.push_back({{"name", op.name},
                    {"kind", compiler::task_kind_names.at(index(op.kind))},
                    {"slice", op.slice ? Json(*op.slice) : Json()}});
  }
  return list;
}

Json memory_json(const run::MemoryResult& memory) {
  Json per_tile = Json::array();
  for (const Bytes bytes : memory.per_tile) {
    per_tile.push_back(bytes.count());
  }
  return {{"fits", memory.fits},
          {"peak_tile_bytes", memory.fullest.total().count()},
          {"total_bytes",
           std::accumulate(memory.per_tile.begin(), memory.per_tile.end(), Bytes(0)).count()},
          {"peak_tile", index(memory.fullest_tile)},
          {"categories", named_counts(category_names, memory.fullest.categories)},
          {"per_tile", per_tile}};
}

void add_simulated_totals(Json& json, const run::Simulation& simulation, const Machine& machine) {
  const hardware::Profile& profile = simulation.profile;
  const hardware::Traffic& traffic = profile.counters.traffic;
  json["cycles"] = profile.cycles.count();
  json["seconds"] = machine.seconds(profile.cycles);
  json["step_cycles"] = profile.step_cycles.count();
  json["tile_cycles"] = named_counts(hardware::tile_state_names, profile.all_tiles.cycles);
  json["traffic"] = {{"exchange_sent", traffic.exchange_sent.count()},
                     {"exchange_received", traffic.exchange_received.count()},
                     {"host_in", traffic.host_in.count()},
                     {"host_out", traffic.host_out.count()},
                     {"remote_in", traffic.remote_in.count()},
                     {"remote_out", traffic.remote_out.count()},
                     {"link", traffic.link.count()}};
  json["external_syncs"] = traffic.external_syncs;
  const run::Balance& balance = simulation.balance;
  json["io"] = {{"cycles", balance.io.count()}, {"hidden_cycles", balance.hidden_io.count()}};
  json["busy_cycles"] = named_counts(run::resource_names, balance.busy);
  json["bound"] = run::resource_names.at(index(balance.bound()));
  if (const std::optional<run::RemoteLimit>& limit = simulation.remote_limit) {
    json["remote"] = {{"bytes_per_second", limit->bytes_per_second}, {"bound_by", limit->key}};
  }
}

}  // namespace

Json report_document(const run::Result& result) {
  const run::Simulation* simulation = result.simulation ? &*result.simulation : nullptr;
  Json json{{"version", report_version},
            {"machine", machine_json(result.machine)},
            {"seed", result.run.seed},
            {"steps", result.run.steps},
            {"replicas", result.run.replicas},
            {"flops", result.flops()},
            {"estimate",
             {{"cycles", result.estimated_cycles().count()},
              {"transfer_cycles", result.estimated_transfer_cycles().count()}}}};
  if (simulation != nullptr) {
    add_simulated_totals(json, *simulation, result.machine);
  }
  add_energy_and_area(json, result);
  if (const std::optional<run::TokenRates> tokens = result.token_rates()) {
    json["tokens"] = {{"per_step", tokens->per_step},
                      {"per_second", tokens->per_second},
                      {"seconds_to_first", tokens->seconds_to_first}};
  }
  if (result.training) {
    json["training"] = training_json(result);
  }
  if (result.checks) {
    // JSON has no infinity.
    const double error = std::min(result.largest_error(), std::numeric_limits<double>::max());
    json["check"] = {{"passed", result.check_passed()}, {"max_error", error}};
  }
  const run::Simulation none{};
  const run::Simulation& ran = simulation != nullptr ? *simulation : none;
  json["notes"] = result.notes;
  json["ops"] = list_json(result.ops, ran.ops, op_json, ran.energy.has_value());
  json["transfers"] =
      list_json(result.transfers, ran.transfers, transfer_json, ran.energy.has_value());
  json["schedule"] = schedule_json(result.schedule);
  if (simulation != nullptr) {
    json["memory"] = memory_json(simulation->memory);
  } else if (result.memory_bound) {
    // A plan can show that a workload does not fit, but never that it does.
    json["memory"] = {{"fits", result.overflows() ? Json(false) : Json()},
                      {"least_tile_bytes", result.memory_bound->tile_bytes.count()}};
  }
  return json;
}

Json& at_dotted_path(Json& object, std::string_view path) {
  std::string pointer = "/" + std::string(path);
  std::ranges::replace(pointer, '.', '/');
  return object[Json::json_pointer(pointer)];
}

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string json_report(const run::Result& result) {
  return json_text(report_document(result));
}

}  // namespace tilesim::report
