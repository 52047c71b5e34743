#pragma once

#include "sim/run/result.hpp"

namespace tilesim::run {

/// A change of one setting with which a training run may need less memory.
struct MemorySaving {
  std::string key;
  std::string value;
  MemoryPart part{};  ///< What it shrinks.

  std::string assignment() const { return key + "=" + value; }
};

/// The changes that keep the trained weights as they are, and that this run has not made yet. Those
/// for one part come in the order of what they cost in time, the cheapest first.
std::vector<MemorySaving> exact_savings(const Result& result);

/// The changes that keep the optimiser's state in half, and so round it more.
std::vector<MemorySaving> rounding_savings(const Result& result);

/// The change that makes a pipeline of a run on one chip, if the machine may have the chips.
std::optional<MemorySaving> saving_by_stages(const Result& result);

}  // namespace tilesim::run
