#pragma once

#include "sim/run/run.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {

/// A workload's text, read as the file `job.yaml`. `overrides` are as for `--set`.
Job job_of(const std::string& yaml, const Strings& overrides = {});

/// Runs a workload with its values checked, and requires that it fits and passes.
Result checked_run(const std::string& yaml, const Strings& overrides = {});

/// Runs a workload for its timing alone, without values.
Simulation timed_run(const std::string& yaml, const Strings& overrides = {});

Numbers numbers_of(const Array& array);

/// An array of the given values, or else of 0, 1, 2, ...
Array array_of(const TensorType& type, const Numbers& values = {});

}  // namespace tilesim
