#include "sim/study/slurm_commands.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include "sim/report/output_files.hpp"
#include "sim/study/processes.hpp"

namespace tilesim::study {
namespace {

namespace fs = std::filesystem;

/// A file's lines, without a last one that is still being written.
std::vector<std::string> whole_lines_of(const fs::path& path) {
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line) && !file.eof();) {
    lines.push_back(line);
  }
  return lines;
}

/// The lines that a command prints, or nothing if it fails or times out. A second Ctrl-C does not
/// interrupt it, since that could leave a job running.
std::optional<std::vector<std::string>> answer_of(const std::vector<std::string>& command) {
  constexpr std::chrono::seconds timeout{60};
  const report::TemporaryFolder scratch;
  const fs::path output = scratch.path() / "output";
  Processes processes;
  processes.start(0, [&] { become_command(command, output, "/dev/null"); });
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (std::chrono::steady_clock::now() < deadline) {
    if (const auto endings = processes.wait_uninterrupted(); !endings.empty()) {
      return endings.front().failure.empty() ? std::optional(whole_lines_of(output)) : std::nullopt;
    }
  }
  return std::nullopt;
}

std::vector<std::string> on_cluster_of(const SlurmJob& job, const std::string& program) {
  std::vector words{program};
  if (!job.cluster.empty()) {
    words.push_back("--clusters=" + job.cluster);
  }
  return words;
}

}  // namespace

std::vector<std::string> SlurmJob::cancel_command() const {
  std::vector<std::string> words = on_cluster_of(*this, "scancel");
  words.push_back(id);
  return words;
}

std::optional<SlurmJob> job_named_in(const fs::path& sbatch_output) {
  std::optional<SlurmJob> job;
  for (std::string line : whole_lines_of(sbatch_output)) {
    // A site's wrapper may drop --parsable, and sbatch then answers in a sentence.
    if (constexpr std::string_view lead = "Submitted batch job "; line.starts_with(lead)) {
      line.erase(0, lead.size());
      boost::algorithm::replace_first(line, " on cluster ", ";");
    }
    const std::size_t semicolon = line.find(';');
    const std::string id = line.substr(0, semicolon);
    const bool is_number = !id.empty() && id.find_first_not_of("0123456789") == std::string::npos;
    if (is_number && line.find(' ') == std::string::npos) {
      job = {id, semicolon == std::string::npos ? "" : line.substr(semicolon + 1)};
    }
  }
  return job;
}

void become_command(std::vector<std::string> words, const fs::path& output,
                    const fs::path& errors) {
  std::vector<char*> arguments;
  for (std::string& word : words) {
    arguments.push_back(word.data());
  }
  arguments.push_back(nullptr);
  setsid();
  if (std::freopen(output.c_str(), "w", stdout) != nullptr &&
      std::freopen(errors.c_str(), "w", stderr) != nullptr) {
    execvp(arguments.front(), arguments.data());
    fmt::print(stderr, "cannot run {}: {}\n", words.front(), std::strerror(errno));
    std::fflush(stderr);
  }
  _exit(cannot_run_code);
}

JobState state_of(const SlurmJob& job) {
  std::vector<std::string> command = on_cluster_of(job, "squeue");
  command.insert(command.end(), {"--noheader", "--format=%F", "--jobs=" + job.id,
                                 "--states=pending,configuring,running,suspended"});
  const auto lines = answer_of(command);
  if (!lines) {
    return JobState::Unknown;
  }
  // With --clusters, squeue prints a heading even if it lists no job.
  const auto is_task = [](const std::string& line) {
    return !line.empty() && !line.starts_with("CLUSTER:");
  };
  return std::ranges::any_of(*lines, is_task) ? JobState::Queued : JobState::Over;
}

bool cancel(const SlurmJob& job) {
  return answer_of(job.cancel_command()).has_value();
}

std::string messages_in(const fs::path& file) {
  return fmt::to_string(fmt::join(whole_lines_of(file), "; "));
}

}  // namespace tilesim::study
