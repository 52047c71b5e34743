#include "sim/input/workloads.hpp"

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "models/machine/keys.hpp"
#include "sim/input/machines.hpp"
#include "sim/input/tensors.hpp"
#include "sim/input/yaml.hpp"

namespace tilesim {
namespace {

std::vector<Field> read_ops(const Field& document) {
  const Field ops = document.require("ops", "list what to run under it");
  if (std::ssize(ops.setting().children) > limits::ops) {
    ops.refuse(
        fmt::format("{} are past the limit of {}",
                    counted(std::ssize(ops.setting().children), "op"), with_commas(limits::ops)),
        "split the workload");
  }
  if (ops.items().empty()) {
    ops.refuse("there is nothing to run", "list one op or more");
  }
  return ops.items();
}

/// Turns `{y: chip}` into `[y]`.
void list_outputs(Setting& outputs) {
  for (const Field& place : Field(outputs, "outputs").entries()) {
    place.position_among({"chip"});
  }
  outputs.kind = Setting::Kind::List;
  for (Setting& output : outputs.children) {
    output.text = output.key;
  }
}

Declarations read_declarations(const Field& document, const Machine& machine) {
  Declarations declarations{.sources = {}, .ops = read_ops(document), .outputs = {}};
  if (const std::optional<Field> tensors = document.find("tensors")) {
    for (const Field& tensor : tensors->entries()) {
      declarations.sources.push_back(read_source(tensor, machine));
    }
  }
  if (const std::optional<Field> outputs = document.find("outputs")) {
    declarations.outputs = outputs->items();
  }
  if (const std::optional<Field> run = document.find("run")) {
    run->allow_only({"seed"});
    const std::optional<Field> seed = run->find("seed");
    declarations.seed = seed ? seed->integer(0) : 0;
  }
  return declarations;
}

}  // namespace

Job load_job(Setting document, const std::optional<std::string>& machine,
             std::span<const Override> overrides) {
  for (const Override& change : overrides) {
    if (std::ranges::count(machine_keys(), change.path, &MachineKey::path) > 0) {
      throw InputError(change.value.origin, "this is a key of the machine",
                       fmt::format("write machine.{}", change.path));
    }
    if (!machine_path(change)) {
      apply_override(document, change.path, change.value);
    }
  }
  const Field root(document, "");
  check_version(root);
  root.allow_only({"version", "machine", "tensors", "ops", "outputs", "run"});
  if (Setting* outputs = document.find("outputs");
      outputs != nullptr && outputs->kind == Setting::Kind::Map) {
    list_outputs(*outputs);
  }
  const std::optional<Field> own = root.find("machine");
  Job job;
  job.machine =
      own && !machine
          ? load_machine(own->setting(), overrides).machine
          : load_machine(machine.value_or(std::string(default_machine)), overrides).machine;
  job.workload = resolve(read_declarations(root, job.machine), job.machine);
  return job;
}

}  // namespace tilesim
