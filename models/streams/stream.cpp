#include "models/streams/stream.hpp"

#include <fmt/core.h>

#include "models/core/errors.hpp"

namespace tilesim {

Count fetch_cap(Cadence cadence, Count batches, Count accumulation, Count period) {
  if (cadence == Cadence::Final || cadence == Cadence::Sum) {
    return 1;
  }
  const Count every = cadence == Cadence::EveryNth ? period : 1;
  if (every < 1 || batches % every != 0) {
    throw InputError(fmt::format("a period of {} does not divide {} batches", every, batches),
                     "choose one that does");
  }
  return checked_product(batches / every, accumulation);
}

Count buffering_depth(bool is_rearranged_by_host, Count of_run, std::optional<Count> own) {
  if (!is_rearranged_by_host) {
    return own.value_or(of_run);
  }
  if (own > 1) {
    throw InputError(fmt::format("a stream that the host rearranges cannot have depth {}", *own),
                     "leave its depth at 1");
  }
  return 1;
}

}  // namespace tilesim
