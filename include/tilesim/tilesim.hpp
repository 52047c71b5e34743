#pragma once

/// Loading a job, running it and reporting on it. docs/installing.md lists the names that are
/// public.

#include "models/core/parallel.hpp"
#include "models/core/version.hpp"
#include "sim/input/workload_files.hpp"
#include "sim/input/yaml.hpp"
#include "sim/report/report.hpp"
#include "sim/run/run.hpp"
