#pragma once

/// Loading a job, running it and reporting on it. docs/installing.md lists the public names.

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/core/errors.hpp"
#include "models/core/threads.hpp"
#include "models/core/version.hpp"
#include "models/hardware/profile.hpp"
#include "models/machine/machine.hpp"
#include "models/tensor/array.hpp"
#include "sim/input/overrides.hpp"
#include "sim/run/options.hpp"

namespace tilesim {
namespace compiler {
struct Workload;
}
namespace run {
struct Result;
}

using hardware::Profile;
using input::Override;
using input::Setting;
using run::RunOptions;

/// A workload that has been read and checked. It is immutable, so copies share it.
using Workload = std::shared_ptr<const compiler::Workload>;

/// A workload, and the machine that it was read for.
struct Job {
  Machine machine;
  Workload workload;
};

/// Reads a YAML workload, an ONNX model or a layer list. `machine` is a built-in name or a path,
/// and wins over the workload's own. Throws an InputError for bad input, as the next two do.
Job load_file(const std::filesystem::path& path, const std::optional<std::string>& machine = {},
              std::span<const Override> overrides = {});

/// Reads a workload from a document that `parse_yaml` gave.
Job load_job(Setting document, const std::optional<std::string>& machine = {},
             std::span<const Override> overrides = {});

/// Parses one YAML document. Errors are blamed on `origin`.
Setting parse_yaml(const std::string& text, Origin origin = {});

/// What the hardware measured.
struct Simulation {
  struct Memory {
    bool fits = true;
  };

  Profile profile;
  Memory memory;
};

/// The main figures of a plan or a run. The reports give the rest.
class Result {
 public:
  explicit Result(run::Result&& full);

  std::optional<Simulation> simulation;  ///< Absent from a plan.
  std::vector<NamedArray> outputs;       ///< Filled if `RunOptions::values` was set.

  Cycles estimated_cycles() const;  ///< Summed over the ops, without transfers.
  Count flops() const;              ///< Summed over the replicas.
  bool check_passed() const;        ///< True also if nothing was checked.

  /// The internal result, from which the reports are written.
  const run::Result& full() const { return *m_full; }

 private:
  std::shared_ptr<const run::Result> m_full;
};

/// Plans and estimates, without a simulation.
Result plan_job(const Job& job);

/// Compiles and simulates. A job that does not fit is still timed, but its values are not computed.
Result run_job(const Job& job, const RunOptions& options = {});

// docs/reports.md describes these. `title` names the workload.
std::string text_report(const Result& result, std::string_view title);
std::string html_report(const Result& result, std::string_view title);
std::string json_report(const Result& result);
std::string ops_csv(const Result& result);
/// Needs a run with `RunOptions::details`.
std::string perfetto_trace(const Result& result);

}  // namespace tilesim
