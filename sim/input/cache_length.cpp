#include "sim/input/cache_length.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "models/core/wording.hpp"

namespace tilesim::input {
namespace {

bool has_model_params(const Job& job) {
  constexpr std::array names{"tokens", "context", "window", "length"};
  return std::ranges::all_of(names, [&](const char* name) { return job.params.contains(name); });
}

Count count_param(const Job& job, const std::string& name) {
  return static_cast<Count>(job.params.at(name));
}

}  // namespace

void check_steps_fit_cache(const Job& job) {
  if (!has_model_params(job)) {
    return;
  }
  // A pipeline's steps take turns among its requests, each of which has its own cache.
  const Count requests = job.workload.schedule.stages;
  const Count tokens = count_param(job, "tokens");
  const Count length = count_param(job, "length");
  const Count needed = checked_product(ceil_div(job.workload.run.steps, requests), tokens);
  if (needed <= length) {
    return;
  }
  const bool is_windowed = count_param(job, "window") < count_param(job, "context");
  throw InputError(
      fmt::format("the run decodes past the end of the cache, which holds {} and would need {}",
                  counted(length, "token"), with_commas(needed)),
      fmt::format("raise params.{}, lower run.steps to {}, or run without --check and --dump",
                  is_windowed ? "window" : "context", length / tokens * requests));
}

std::vector<std::string> position_table_notes(const Job& job) {
  if (!has_model_params(job) || !job.params.contains("trained_positions")) {
    return {};
  }
  const Count trained = count_param(job, "trained_positions");
  const Count length = count_param(job, "length");
  if (trained == 1 || length <= trained) {  // 1 stands for a model with no such table.
    return {};
  }
  return {
      fmt::format("the cache of {} is longer than the config's n_positions of {}, so the table of "
                  "positions is lengthened to match",
                  counted(length, "token"), with_commas(trained))};
}

}  // namespace tilesim::input
