#include "sim/input/workloads.hpp"

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "sim/input/calls/call_overrides.hpp"
#include "sim/input/calls/calls.hpp"
#include "sim/input/graph/resolve.hpp"
#include "sim/input/machine/keys.hpp"
#include "sim/input/machines.hpp"
#include "sim/input/notes.hpp"
#include "sim/input/params.hpp"
#include "sim/input/run_settings.hpp"
#include "sim/input/source_values.hpp"
#include "sim/input/tensors.hpp"
#include "sim/input/train_settings.hpp"

namespace tilesim::input {
namespace {

struct PreparedDocument {
  Params params;
  std::vector<Override> later;  ///< The overrides that must wait for the calls.
};

/// Applies the overrides to a document, and then substitutes its params.
PreparedDocument prepare_document(Setting& document, std::span<const Override> overrides) {
  constexpr std::string_view params_prefix = "params.";
  Setting given{Setting::Kind::Map};
  std::vector<Override> later;
  for (const Override& change : overrides) {
    if (std::ranges::count(machine_keys(), change.path, &MachineKey::path) > 0) {
      throw InputError(change.value.origin, "this is a key of the machine",
                       fmt::format("write machine.{}", change.path));
    }
    if (change.path.starts_with(params_prefix)) {
      apply_override(given, change.path.substr(params_prefix.size()), change.value);
    } else if (reaches_into_call(change, document)) {
      later.push_back(change);
    } else if (!machine_path(change)) {
      apply_override(document, change.path, change.value);
    }
  }
  check_workload_keys({document, ""});
  const Params params({document, ""}, given);
  params.substitute(document);
  for (Override& change : later) {
    params.substitute(change.value);
  }
  return {params, later};
}

/// Reads the workload's tensors. The repeats of a call share their settings, which are read only
/// once.
std::vector<compiler::Source> read_sources(std::span<const Scoped> tensors, const Machine& machine,
                                           const compiler::RunSettings& run,
                                           const Imports& imports) {
  std::map<const Setting*, compiler::Source> known;
  std::vector<compiler::Source> sources;
  for (const auto& [field, scope] : tensors) {
    if (!known.contains(&field.setting())) {
      known.emplace(&field.setting(), read_source(field, machine, run, imports));
    }
    sources.push_back(known.at(&field.setting()));
    sources.back().name.insert(0, scope.prefix);
  }
  return sources;
}

/// Turns a document into declarations, with its calls expanded and their repeats wired.
class CallWirer {
 public:
  CallWirer(const Machine& machine, const compiler::RunSettings& run, Imports& imports)
      : m_machine(machine), m_run(run), m_imports(imports) {}

  /// The result refers to this object's settings. `overrides` are those that reach into calls.
  Declarations declare(const Field& document, std::span<const Override> overrides) {
    // First outputs and default carries depend on shapes, and later shapes on them. Each round
    // settles at least the earliest choice that was wrong, and most workloads need only one.
    Carries carries;
    FirstOutputs firsts;
    for (std::size_t round = 0;; ++round) {
      expand(document, overrides, carries, firsts);
      const std::vector<RepeatedCall>& calls = m_expansion.repeated_calls;
      const std::vector<OutputChoice>& choices = m_expansion.output_choices;
      if (calls.empty() && choices.empty()) {
        return declarations();
      }
      const GraphPreview preview = preview_of(declarations(), m_run.compute_tiles(m_machine).size);
      if (!choose_first_outputs(choices, preview, firsts) &&
          !choose_carries(calls, preview, carries)) {
        const auto notes = std::back_inserter(m_expansion.notes);
        std::ranges::copy(first_output_notes(choices, preview), notes);
        std::ranges::copy(carry_notes(calls, preview), notes);
        add_outputs(unread_repeat_outputs(calls, preview));
        return declarations();
      }
      if (round > calls.size() + 2 * choices.size()) {
        document.refuse("the shapes do not settle which tensor each call carries",
                        "give each repeated call a carry");
      }
    }
  }

  const std::vector<std::string>& notes() const { return m_expansion.notes; }

 private:
  void expand(const Field& document, std::span<const Override> overrides, const Carries& carries,
              const FirstOutputs& firsts) {
    m_expansion = expand_calls(document, m_imports, carries, firsts);
    m_imports.check_all_used();
    for (const Override& change : overrides) {
      apply_inside_calls(m_expansion, change);
    }
    m_sources = read_sources(m_expansion.tensors, m_machine, m_run, m_imports);
  }

  void add_outputs(std::span<const RepeatOutput> outputs) {
    for (const auto& [name, location] : outputs) {
      const Setting& full_name = m_expansion.settings.emplace_back(
          Setting::scalar(name.scope.prefix + name.field.text(), name.field.origin()));
      m_expansion.outputs.push_back({{full_name, name.field.path()}, location});
    }
  }

  Declarations declarations() const {
    return {m_sources,
            m_expansion.ops,
            m_expansion.aliases,
            m_expansion.outputs,
            [this](const Field& weights) { return m_imports.matrix(weights); },
            m_run,
            m_expansion.updates,
            file_values};
  }

  const Machine& m_machine;
  const compiler::RunSettings& m_run;
  Imports& m_imports;
  Expansion m_expansion;
  std::vector<compiler::Source> m_sources;
};

/// Gives the machine as many chips as the workload needs. If the user stated `chips`, too few is an
/// error instead.
void provide_chips(Job& job, const std::optional<Origin>& stated_at) {
  const Count each = job.workload.schedule.chips;
  const Count needed = each * job.workload.run.replicas;
  const std::string need =
      fmt::format("the workload needs {} ({} of {})", counted(needed, "chip"),
                  counted(job.workload.run.replicas, "replica"), with_commas(each));
  if (needed > limits::chips) {
    throw InputError(fmt::format("{}, past the limit of {}", need, counted(limits::chips, "chip")),
                     "lower run.replicas, or the chips that the ops name");
  }
  if (each * job.machine.tiles > limits::simulated_tiles) {
    throw InputError(fmt::format("{}, past the limit of {} in a replica", need,
                                 counted(limits::simulated_tiles, "tile")),
                     "lower the chips that the ops name, or the machine's tiles");
  }
  if (needed > job.machine.chips && stated_at) {
    throw InputError(*stated_at, fmt::format("chips is {}, but {}", job.machine.chips, need),
                     "raise chips, or leave it out")
        .as_capacity_error();
  }
  job.machine.chips = std::max(job.machine.chips, needed);
}

}  // namespace

Job read_job(Setting document, const std::optional<std::string>& machine,
             std::span<const Override> overrides) {
  const auto [params, later] = prepare_document(document, overrides);
  const Field root(document, "");
  const std::optional<Field> own = root.find("machine");
  const LoadedMachine loaded =
      own && !machine ? load_machine(own->setting(), overrides)
                      : load_machine(machine.value_or(std::string(default_machine)), overrides);
  Job job{loaded.machine, {}, params.numbers()};
  const std::optional<Field> run_keys = root.find("run");
  compiler::RunSettings run =
      run_keys ? read_run_settings(*run_keys, job.machine) : compiler::RunSettings{};
  if (loaded.chips_origin) {
    run.place.machine_chips = job.machine.chips;
  }

  const std::optional<Field> train_keys = root.find("train");
  if (train_keys) {
    run.train = read_train_settings(*train_keys, run.steps);
  }

  Imports imports(run_keys, train_keys.has_value());
  CallWirer wirer(job.machine, run, imports);
  Declarations declarations = wirer.declare(root, later);
  if (train_keys) {
    declarations.loss = train_keys->require("loss", "name the result to lower, as in loss: y");
  }
  job.workload = resolve(std::move(declarations), run.compute_tiles(job.machine).size);
  compiler::run_passes(job.workload, job.machine);
  add_notes(job, imports.notes());
  add_notes(job, wirer.notes());
  provide_chips(job, loaded.chips_origin);
  return job;
}

}  // namespace tilesim::input
