#pragma once

#include "sim/study/calibration/trials.hpp"

/// The machine that a calibration starts from, and the file that it ends with.
namespace tilesim::study {

/// Looks up the words of `--fit`. It refuses those that are no numeric key of a machine, and those
/// that the study sweeps.
FittedKeys read_fitted_keys(const Study& study, std::span<const std::string> names);

/// The machine of these points, with `changes` and without the keys in which the points differ. It
/// refuses points that do not share one.
input::LoadedMachine shared_machine(const Study& study, std::span<const Count> points,
                                    const FittedKeys& keys, const Choice& changes = {});

/// YAML with the fitted keys, and any others in which the machine differs from its built-in one.
std::string fitted_machine_yaml(const input::LoadedMachine& loaded, const FittedKeys& keys);

}  // namespace tilesim::study
