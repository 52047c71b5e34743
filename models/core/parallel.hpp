#pragma once

#include <functional>
#include <memory>

#include "models/core/threads.hpp"

/// Parallel loops and background tasks, on all the cores that the process may use. No result or
/// error may depend on the number of cores.
namespace tilesim {

/// Calls `work` on ranges [begin, end) that cover [0, count), each of about `grain` or more. If
/// several throw, the error of the earliest range is rethrown.
void for_stretches_in_parallel(Count count, Count grain,
                               const std::function<void(Count, Count)>& work);

/// Calls `work` with each position in [0, count). Errors are handled as above.
template <class Work>
void for_each_in_parallel(Count count, const Work& work, Count grain = 1) {
  for_stretches_in_parallel(count, grain, [&](Count begin, Count end) {
    for (Count position = begin; position < end; ++position) {
      work(position);
    }
  });
}

/// A task that runs on another thread, if one is free. It may never run unless `wait` is called.
class Background {
 public:
  explicit Background(std::function<void()> work);
  ~Background();
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;

  /// Blocks until the task has finished, and rethrows any exception from it.
  void wait();

 private:
  struct Task;
  std::unique_ptr<Task> m_task;
};

}  // namespace tilesim
