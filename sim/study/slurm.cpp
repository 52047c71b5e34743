#include "sim/study/slurm.hpp"

#include <cstring>
#include <fstream>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>
#include <unistd.h>

#include "sim/report/output_files.hpp"
#include "sim/report/progress.hpp"
#include "sim/study/processes.hpp"

namespace tilesim {
namespace {

namespace fs = std::filesystem;

std::string shell_word(const fs::path& path) {
  return "'" + boost::algorithm::replace_all_copy(fs::absolute(path).string(), "'", "'\\''") + "'";
}

/// This process becomes the command.
void become(std::vector<std::string> words) {
  std::vector<char*> arguments;
  for (std::string& word : words) {
    arguments.push_back(word.data());
  }
  arguments.push_back(nullptr);
  execvp(arguments.front(), arguments.data());
  throw std::runtime_error(fmt::format("cannot run {}: {}", words.front(), std::strerror(errno)));
}

/// An array that has been submitted from a folder of its own, which keeps its script and logs.
class JobArray {
 public:
  JobArray(fs::path folder, const std::string& script, Count tasks) : m_folder(std::move(folder)) {
    prepare_folder(m_folder);
    write_whole(m_folder / "job.sh", script);
    fs::remove(m_folder / "job.id");
    // Slurm reads % as a pattern anywhere in the path.
    const std::string logs =
        boost::algorithm::replace_all_copy(fs::absolute(m_folder).string(), "%", "%%") + "/%a.log";
    m_processes.start(0, [&] {
      fs::current_path(m_folder);
      ensure(std::freopen("job.id", "w", stdout) != nullptr, "cannot write job.id");
      become({"sbatch", "--wait", "--parsable", fmt::format("--array=0-{}", tasks - 1),
              "--output=" + logs, "job.sh"});
    });
  }

  /// Returns whether it has ended.
  bool wait_a_little() {
    try {
      return !m_processes.wait().empty();
    } catch (const Interruption&) {
      cancel();
      throw;
    }
  }

  /// 0 unless Slurm has taken it.
  Count id() const {
    Count id = 0;
    std::ifstream(m_folder / "job.id") >> id;
    return id;
  }

 private:
  void cancel() const {
    Processes scancel;
    if (id() != 0) {
      scancel.start(0, [&] { become({"scancel", std::to_string(id())}); });
    }
    while (scancel.running() > 0) {
      scancel.wait();
    }
  }

  fs::path m_folder;
  Processes m_processes;
};

}  // namespace

std::string slurm_script(const Study& study, const fs::path& folder, Count shards) {
  return fmt::format(R"(#!/bin/sh
#SBATCH --job-name=tilesim
exec {} sweep {} --out {} \
  --shard "$SLURM_ARRAY_TASK_ID/{}" --jobs "${{SLURM_CPUS_PER_TASK:-1}}"
)",
                     shell_word(fs::read_symlink("/proc/self/exe")), shell_word(study.file),
                     shell_word(folder), shards);
}

void run_on_slurm(const Study& study, StudyFolder& folder, Count shards, std::ostream* terminal) {
  std::vector<Count> open = points_to_run(study, folder, {});
  const Count total = std::ssize(open);
  const fs::path own = folder.path() / "slurm";
  JobArray array(own, slurm_script(study, folder.path(), shards), shards);
  ProgressBar progress(terminal, total);
  while (!array.wait_a_little()) {
    if (terminal != nullptr) {
      std::erase_if(open, [&](Count index) { return folder.outcome_of(index).has_value(); });
      progress.show(total - std::ssize(open));
    }
  }
  if (array.id() == 0) {
    throw InputError(Origin::of("--slurm"), "sbatch submitted nothing, for the reason above",
                     "run this on a Slurm login node, or leave --slurm out");
  }
  for (const Count index : open) {
    if (!folder.outcome_of(index)) {
      const fs::path log = own / fmt::format("{}.log", index % shards);
      folder.store(index, {Status::Error, "its Slurm task ended first; see " + log.string()});
    }
  }
}

}  // namespace tilesim
