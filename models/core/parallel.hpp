#pragma once

#include <functional>
#include <memory>

#include "models/core/count.hpp"

/// Work on all the cores that the process may use. No result, and no error, may depend on how many
/// there are.
namespace tilesim {

/// The threads that share the work, the caller's included.
Count thread_count();

/// Changes that for the whole process, while no work is under way. With one, no thread is started
/// or woken, which is what a forked child needs.
void set_thread_count(Count threads);

/// Calls `work` with stretches [begin, end) that cover [0, count), of about `grain` or more each.
/// If several throw, the error is that of the earliest.
void for_stretches_in_parallel(Count count, Count grain,
                               const std::function<void(Count, Count)>& work);

/// The same, one position at a time.
template <class Work>
void for_each_in_parallel(Count count, const Work& work, Count grain = 1) {
  for_stretches_in_parallel(count, grain, [&](Count begin, Count end) {
    for (Count position = begin; position < end; ++position) {
      work(position);
    }
  });
}

/// Work that another thread does meanwhile, if one is free. It is dropped if nobody waits for it.
class Background {
 public:
  explicit Background(std::function<void()> work);
  ~Background();
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;

  /// Sees the work done, and throws what it threw.
  void wait();

 private:
  struct Task;
  std::unique_ptr<Task> m_task;
};

}  // namespace tilesim
