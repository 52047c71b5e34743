#include "sim/run/fitting_factor.hpp"

namespace tilesim {
namespace {

using Loader = std::function<Job(Count)>;

bool is_allowed(const Loader& job_with, Count factor) {
  try {
    job_with(factor);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// Twice the factor, or else the largest that the batch allows. That may be the factor itself.
Count next_factor(const Loader& job_with, Count factor) {
  Count refused = 2 * factor + 1;
  for (Count trial = 2 * factor; trial > factor; trial = (factor + refused) / 2) {
    if (is_allowed(job_with, trial)) {
      factor = trial;
    } else {
      refused = trial;
    }
  }
  return factor;
}

std::optional<Count> larger_factor(const Result& overflowing, const Loader& job_with) {
  // Slicing may at first cost more than it saves.
  constexpr Count most_setbacks = 2;
  Bytes least = overflowing.simulation->memory.fullest.total();
  Count factor = overflowing.run.batch.factor;
  for (Count setbacks = 0; setbacks < most_setbacks;) {
    const Count previous = std::exchange(factor, next_factor(job_with, factor));
    if (factor == previous) {
      break;
    }
    try {
      const MemoryResult memory = memory_of(job_with(factor));
      if (memory.fits) {
        return factor;
      }
      setbacks += memory.fullest.total() >= least ? 1 : 0;
      least = std::min(least, memory.fullest.total());
    } catch (const InputError&) {
      break;  // A pinned plan does not suit slices so small.
    }
  }
  return std::nullopt;
}

/// Each slice has its own code, so there may be too many.
std::optional<Count> smaller_factor(const Result& overflowing, const Loader& job_with) {
  for (Count factor = 1; factor < overflowing.run.batch.factor; factor *= 2) {
    try {
      if (memory_of(job_with(factor)).fits) {
        return factor;
      }
    } catch (const InputError&) {
      continue;  // A pinned plan does not suit these slices.
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Count> fitting_factor(const Result& overflowing, const Loader& job_with) {
  // Fewer slices are far quicker to try.
  const std::optional<Count> smaller = smaller_factor(overflowing, job_with);
  return smaller ? smaller : larger_factor(overflowing, job_with);
}

}  // namespace tilesim
