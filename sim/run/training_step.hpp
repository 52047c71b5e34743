#pragma once

#include "models/compiler/workload.hpp"
#include "sim/run/training_figures.hpp"

namespace tilesim::run {

/// Describes the step of a workload that trains.
TrainingStep training_step_of(const compiler::Workload& workload);

}  // namespace tilesim::run
