#pragma once

#include "models/core/count.hpp"

namespace tilesim {

/// The number of threads that share parallel work, including the calling one.
Count thread_count();

/// Sets the thread count for the whole process. Call it while no work is running. With 1, no thread
/// is started or woken, as a forked child requires.
void set_thread_count(Count threads);

}  // namespace tilesim
