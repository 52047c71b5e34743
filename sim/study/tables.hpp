#pragma once

#include "sim/input/settings/field.hpp"
#include "sim/study/axes.hpp"

namespace tilesim::study {

/// Gives an axis a choice for each row of a CSV file, and notes on what the file has besides.
void read_axis_table(const input::Field& file, SweepAxis& axis);

}  // namespace tilesim::study
