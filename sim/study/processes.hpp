#pragma once

#include <csignal>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "models/core/count.hpp"

namespace tilesim::study {

/// The user asked the program to stop.
struct Interruption {};

/// A pool of child processes, none of which outlives it. While it exists, signals such as Ctrl-C
/// and a hang-up do not end the program: `wait` throws an Interruption instead.
class Processes {
 public:
  struct ExitStatus {
    Count task = 0;
    std::string failure;           ///< Why it failed. Empty after an exit with 0.
    std::optional<int> exit_code;  ///< None if a signal ended it.
  };

  Processes();
  ~Processes();
  Processes(const Processes&) = delete;
  Processes& operator=(const Processes&) = delete;

  /// Runs `work` in a new child, which exits with 0 if it returns, and prints any exception.
  void start(Count task, const std::function<void()>& work);

  Count running() const { return std::ssize(m_tasks); }

  /// The children that have ended. It waits until there are some, or for half a second.
  std::vector<ExitStatus> wait();
  /// Like `wait`, but ignores requests to stop. It is for work that must finish.
  std::vector<ExitStatus> wait_uninterrupted();

  /// Throws an Interruption if one is pending. It is for long work while no child runs.
  void check_for_interruption() const;

 private:
  /// Waits briefly for a signal, and returns whether the program was asked to stop.
  bool await_signal();
  std::vector<ExitStatus> reap();

  sigset_t m_awaited{};
  sigset_t m_blocked_before{};
  std::map<pid_t, Count> m_tasks;
};

}  // namespace tilesim::study
