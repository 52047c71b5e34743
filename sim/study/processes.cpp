#include "sim/study/processes.hpp"

#include <cstring>

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "models/core/errors.hpp"
#include "models/core/parallel.hpp"

namespace tilesim::study {
namespace {

std::string failure_of(int status) {
  if (WIFSIGNALED(status)) {
    return fmt::format("was killed by signal {} ({}){}", WTERMSIG(status),
                       strsignal(WTERMSIG(status)),
                       WTERMSIG(status) == SIGKILL ? ", perhaps for want of memory" : "");
  }
  return WEXITSTATUS(status) == 0 ? "" : fmt::format("exited with {}", WEXITSTATUS(status));
}

[[noreturn]] void run_as_child(const std::function<void()>& work, const sigset_t& blocked) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
  set_thread_count(1);
  try {
    work();
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);
}

}  // namespace

Processes::Processes() {
  // A parent may have left SIGCHLD ignored, which would lose the children's exit statuses.
  std::signal(SIGCHLD, SIG_DFL);
  sigemptyset(&m_awaited);
  for (const int signal : {SIGINT, SIGTERM, SIGCHLD}) {
    sigaddset(&m_awaited, signal);
  }
  for (const int signal : {SIGHUP, SIGQUIT}) {
    struct sigaction current{};
    sigaction(signal, nullptr, &current);
    if (current.sa_handler != SIG_IGN) {  // An ignored signal stays ignored, as nohup expects.
      sigaddset(&m_awaited, signal);
    }
  }
  sigprocmask(SIG_BLOCK, &m_awaited, &m_blocked_before);
}

Processes::~Processes() {
  for (const auto& [child, task] : m_tasks) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
  }
  sigprocmask(SIG_SETMASK, &m_blocked_before, nullptr);
}

void Processes::start(Count task, const std::function<void()>& work) {
  const pid_t child = fork();
  if (child < 0) {
    throw InputError(Origin{}, fmt::format("cannot start a process: {}", std::strerror(errno)),
                     "try fewer --jobs");
  }
  if (child == 0) {
    run_as_child(work, m_blocked_before);
  }
  m_tasks.emplace(child, task);
}

std::vector<Processes::ExitStatus> Processes::wait() {
  if (await_signal()) {
    throw Interruption{};
  }
  return reap();
}

std::vector<Processes::ExitStatus> Processes::wait_uninterrupted() {
  await_signal();
  return reap();
}

void Processes::check_for_interruption() const {
  constexpr timespec no_wait{};
  sigset_t stops = m_awaited;
  sigdelset(&stops, SIGCHLD);
  if (sigtimedwait(&stops, nullptr, &no_wait) > 0) {
    throw Interruption{};
  }
}

bool Processes::await_signal() {
  constexpr timespec timeout{0, 500'000'000};
  const int signal = sigtimedwait(&m_awaited, nullptr, &timeout);
  return signal > 0 && signal != SIGCHLD;
}

std::vector<Processes::ExitStatus> Processes::reap() {
  std::vector<ExitStatus> endings;
  std::erase_if(m_tasks, [&](const auto& entry) {
    int status = 0;
    const bool has_ended = waitpid(entry.first, &status, WNOHANG) != 0;
    if (has_ended) {
      const auto code = WIFEXITED(status) ? std::optional(WEXITSTATUS(status)) : std::nullopt;
      endings.push_back({entry.second, failure_of(status), code});
    }
    return has_ended;
  });
  return endings;
}

}  // namespace tilesim::study
