#include "models/core/parallel.hpp"

#include <atomic>
#include <mutex>
#include <optional>

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_group.h>

namespace tilesim {

/// A release-acquire pair that orders memory between threads. TBB orders it already, but in a way
/// that ThreadSanitizer cannot see.
class HappensBefore {
 public:
  void release() { m_count.fetch_add(1, std::memory_order_release); }
  void acquire() const { std::ignore = m_count.load(std::memory_order_acquire); }

 private:
  std::atomic<Count> m_count = 0;
};

/// Runs the parts of a job on any threads, and keeps the error of the earliest part.
class JobParts {
 public:
  JobParts() { m_started.release(); }

  template <class Work>
  void run(Count position, const Work& work) noexcept {
    m_started.acquire();
    try {
      work();
    } catch (...) {
      const std::scoped_lock lock(m_mutex);
      if (!m_error || position < m_error_position) {
        m_error = std::current_exception();
        m_error_position = position;
      }
    }
    m_ended.release();
  }

  /// The earliest part's error, or null. Call it after all the parts have run.
  std::exception_ptr error() const {
    m_ended.acquire();
    return m_error;
  }

 private:
  HappensBefore m_started;
  HappensBefore m_ended;
  std::mutex m_mutex;
  std::exception_ptr m_error;
  Count m_error_position = 0;
};

namespace {

Count& chosen_threads() {
  static Count threads = 0;
  return threads;
}

void rethrow_any(const std::exception_ptr& error) {
  if (error) {
    std::rethrow_exception(error);
  }
}

}  // namespace

Count thread_count() {
  return chosen_threads() > 0 ? chosen_threads() : tbb::info::default_concurrency();
}

void set_thread_count(Count threads) {
  static std::optional<tbb::global_control> limit;
  chosen_threads() = threads;
  if (threads > 1) {
    limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
}

void for_stretches_in_parallel(Count count, Count grain,
                               const std::function<void(Count, Count)>& work) {
  if (count <= grain || thread_count() == 1) {
    work(0, count);
    return;
  }
  using Range = tbb::blocked_range<Count>;
  JobParts parts;
  // An isolated context, so that cancelling a Background never cuts short a loop inside it.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::parallel_for(
      Range(0, count, grain),
      [&](const Range& range) {
        parts.run(range.begin(), [&] { work(range.begin(), range.end()); });
      },
      context);
  rethrow_any(parts.error());
}

struct Background::Task {
  explicit Task(std::function<void()> given) : work(std::move(given)) {}

  std::function<void()> work;
  JobParts parts;
  tbb::task_group_context context{tbb::task_group_context::isolated};
  std::optional<tbb::task_group> group;
};

Background::Background(std::function<void()> work)
    : m_task(std::make_unique<Task>(std::move(work))) {
  if (thread_count() > 1) {
    Task& task = *m_task;
    task.group.emplace(task.context).run([&task] { task.parts.run(0, task.work); });
  }
}

Background::~Background() {
  if (m_task->group) {
    m_task->group->cancel();
    m_task->group->wait();
    std::ignore = m_task->parts.error();
  }
}

void Background::wait() {
  if (m_task->group) {
    m_task->group->wait();
  } else if (m_task->work) {
    m_task->parts.run(0, std::exchange(m_task->work, nullptr));
  }
  rethrow_any(m_task->parts.error());
}

}  // namespace tilesim
