#include "sim/study/slurm.hpp"

#include <chrono>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "sim/report/figures.hpp"
#include "sim/report/output_files.hpp"
#include "sim/report/progress.hpp"
#include "sim/study/processes.hpp"
#include "sim/study/slurm_commands.hpp"

namespace tilesim::study {
namespace {

namespace fs = std::filesystem;

/// The file that holds sbatch's output, and so the job's number. It is removed once the array is
/// known to be over.
constexpr const char* job_file_name = "job.id";

/// Whether sbatch would read a word as this option. It accepts any prefix of a long option's name,
/// and a short option after flags that take no value.
bool is_sbatch_option(const std::string& word, std::string_view name,
                      std::optional<char> letter = {}) {
  if (word.starts_with("--")) {
    return name.starts_with(word.substr(0, word.find('=')));
  }
  const std::size_t after_flags = word.find_first_not_of("HOsvW", 1);
  return after_flags != std::string::npos && word[after_flags] == letter;
}

void check_sbatch_option(const std::string& option) {
  const Origin origin = Origin::of("--sbatch=" + option);
  if (!option.starts_with('-') || option == "-" || option == "--") {
    throw InputError(origin, "this is no option of sbatch",
                     "give each as one word, as in --sbatch=--cpus-per-task=4");
  }
  if (is_sbatch_option(option, "--array", 'a') || is_sbatch_option(option, "--output", 'o') ||
      is_sbatch_option(option, "--wrap")) {
    throw InputError(origin, "tilesim chooses the array, its script and its logs",
                     "leave it out; --jobs gives the number of tasks");
  }
  if (is_sbatch_option(option, "--quiet", 'Q')) {
    throw InputError(origin,
                     "sbatch would not name its job, so tilesim could not follow or cancel it",
                     "leave it out");
  }
}

/// Refuses to start while the array of an earlier, killed sweep is still queued. That array is not
/// cancelled from here, since by now its number may belong to another job.
void check_no_earlier_array(const fs::path& folder) {
  const std::optional<SlurmJob> job = job_named_in(folder / job_file_name);
  if (job && state_of(*job) == JobState::Queued) {
    throw InputError(
        Origin::of((folder / job_file_name).string()),
        fmt::format("Slurm job {}, of an earlier sweep into this folder, is still queued", job->id),
        fmt::format("run this again when it has ended, to gather its points, or stop it with '{}'",
                    fmt::join(job->cancel_command(), " ")));
  }
}

/// A job array, submitted from a folder of its own that keeps its script and logs. If it is
/// destroyed before the array is over, it cancels the array.
class JobArray {
 public:
  JobArray(fs::path folder, const std::string& script, const SlurmOptions& options,
           std::ostream& errors)
      : m_folder(std::move(folder)), m_errors(errors) {
    report::prepare_folder(m_folder);
    report::write_whole(m_folder / "job.sh", script);
    fs::remove(m_folder / job_file_name);
    for (Count task = 0; task < options.shards; ++task) {
      fs::remove(log_of(task));
    }
    // Slurm reads % as a pattern anywhere in the path.
    const std::string logs =
        boost::algorithm::replace_all_copy(fs::absolute(m_folder).string(), "%", "%%") + "/%a.log";
    std::vector<std::string> words{"sbatch", "--wait", "--parsable",
                                   fmt::format("--array=0-{}", options.shards - 1),
                                   "--output=" + logs};
    words.insert(words.end(), options.sbatch_options.begin(), options.sbatch_options.end());
    words.emplace_back("job.sh");
    m_sbatch.start(0, [&] {
      fs::current_path(m_folder);
      become_command(words, job_file_name, sbatch_log_name);
    });
  }

  ~JobArray() {
    try {
      if (!m_is_over) {
        stop();
      }
    } catch (const std::exception& error) {
      m_errors << "The Slurm job may still be queued: " << error.what() << "\n";
    }
  }

  JobArray(const JobArray&) = delete;
  JobArray& operator=(const JobArray&) = delete;

  /// Returns whether the array is over. Throws an InputError if sbatch named none, and an
  /// Interruption if sbatch no longer watches it.
  bool wait_a_little() {
    const std::vector<Processes::ExitStatus> endings = m_sbatch.wait();
    if (!endings.empty()) {
      take_ending(endings.front());
    }
    return m_is_over;
  }

  fs::path log_of(Count task) const { return m_folder / fmt::format("{}.log", task); }

 private:
  static constexpr const char* sbatch_log_name = "sbatch.log";

  std::optional<SlurmJob> job() const { return job_named_in(m_folder / job_file_name); }

  void mark_over() {
    m_is_over = true;
    fs::remove(m_folder / job_file_name);
  }

  /// Handles sbatch's exit. A failure may mean that a task failed, but also that sbatch died or
  /// lost touch with the controller while the array still runs.
  void take_ending(const Processes::ExitStatus& sbatch) {
    const std::optional<SlurmJob> submitted = job();
    if (!submitted) {
      mark_over();
      refuse_submission(sbatch);
    }
    const JobState state = sbatch.failure.empty() ? JobState::Over : state_of(*submitted);
    if (sbatch.exit_code &&
        (state == JobState::Over || (state == JobState::Unknown && cancel(*submitted)))) {
      mark_over();
      return;
    }
    m_errors << "sbatch " << sbatch.failure << " before its job was known to be over\n";
    throw Interruption{};
  }

  [[noreturn]] void refuse_submission(const Processes::ExitStatus& sbatch) const {
    const Origin origin = Origin::of("--slurm");
    const std::string said = report::printable(messages_in(m_folder / sbatch_log_name));
    if (sbatch.exit_code == cannot_run_code) {
      throw InputError(origin, said, "run this on a Slurm login node, or leave --slurm out");
    }
    // The controller may have taken the job although its answer never came.
    const std::string look =
        "see whether squeue lists a job named tilesim before you run this again";
    if (!sbatch.exit_code) {
      throw InputError(origin, fmt::format("sbatch {} before it named a job", sbatch.failure),
                       look);
    }
    throw InputError(
        origin, "sbatch named no job: " + (said.empty() ? "it gave no reason" : said),
        look + (said.find("job array") != std::string::npos
                    ? ", and keep --jobs within the cluster's MaxArraySize"
                    : ", and give any option that the cluster needs with --sbatch=OPTION"));
  }

  /// Waits a while for the job's number, since sbatch may be in the middle of submitting.
  std::optional<SlurmJob> await_job() {
    constexpr std::chrono::seconds timeout{20};
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    while (!job() && m_sbatch.running() > 0 && std::chrono::steady_clock::now() < deadline) {
      m_sbatch.wait_uninterrupted();
    }
    return job();
  }

  void stop() {
    const std::optional<SlurmJob> submitted = await_job();
    if (!submitted) {
      m_errors << "sbatch named no job; see whether squeue lists one named tilesim\n";
    } else if (cancel(*submitted)) {
      mark_over();
      m_errors << "Slurm job " << submitted->id << " is cancelled\n";
    } else {
      m_errors << fmt::format(
          "Slurm job {} could not be cancelled. Stop it with '{}', or run this again when it has "
          "ended, to gather its points\n",
          submitted->id, fmt::join(submitted->cancel_command(), " "));
    }
  }

  fs::path m_folder;
  std::ostream& m_errors;
  Processes m_sbatch;
  bool m_is_over = false;
};

std::string why_unfinished(const fs::path& log) {
  return fs::exists(log) ? "its Slurm task ended first; see " + log.string()
                         : "its Slurm task left no log: it was cancelled before it started, or its "
                           "node cannot write in this folder";
}

}  // namespace

std::string slurm_script(const Study& study, const fs::path& folder, Count shards) {
  const auto word = [](const fs::path& path) {
    return report::shell_word(fs::absolute(path).string());
  };
  return fmt::format(R"(#!/bin/sh
#SBATCH --job-name=tilesim
exec {} sweep {} --out {} \
  --shard "$SLURM_ARRAY_TASK_ID/{}" --jobs "${{SLURM_CPUS_PER_TASK:-1}}"
)",
                     word(fs::read_symlink("/proc/self/exe")), word(study.file), word(folder),
                     shards);
}

void run_on_slurm(const Study& study, StudyFolder& folder, const SlurmOptions& options,
                  std::ostream* terminal, std::ostream& errors) {
  const fs::path own = folder.path() / "slurm";
  std::ranges::for_each(options.sbatch_options, check_sbatch_option);
  if (fs::absolute(own).string().find('\\') != std::string::npos) {
    throw InputError(Origin::of("--out"), "Slurm cannot write logs to a path with a backslash",
                     "choose a folder without one");
  }
  check_no_earlier_array(own);

  std::vector<Count> open = points_to_run(study, folder, {});
  const Count total = std::ssize(open);
  for (const Count index : open) {
    folder.forget(index);  // An earlier error would pass for this array's.
  }
  JobArray array(own, slurm_script(study, folder.path(), options.shards), options, errors);
  report::ProgressBar progress(terminal, total);
  while (!array.wait_a_little()) {
    if (terminal != nullptr) {
      std::erase_if(open, [&](Count index) { return folder.outcome_of(index).has_value(); });
      progress.show(total - std::ssize(open));
    }
  }
  for (const Count index : open) {
    if (!folder.outcome_of(index)) {
      folder.store(index, {Status::Error, why_unfinished(array.log_of(index % options.shards))});
    }
  }
}

}  // namespace tilesim::study
