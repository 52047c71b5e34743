#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

/// Running Slurm's own programs, and reading what they print.
namespace tilesim::study {

/// A submitted job. The cluster is needed too, since job numbers are unique only within one.
struct SlurmJob {
  std::string id;
  std::string cluster;  ///< Empty for the default one.

  std::vector<std::string> cancel_command() const;
};

/// Finds the line `ID` or `ID;CLUSTER` of `sbatch --parsable`, among whatever a site adds to it.
std::optional<SlurmJob> job_named_in(const std::filesystem::path& sbatch_output);

/// What a child exits with if its program cannot be started, as in a shell.
inline constexpr int cannot_run_code = 127;

/// Turns this child process into a command that writes to these files. The command has a session
/// of its own, so that Ctrl-C and a hang-up reach only the parent, which decides what follows.
[[noreturn]] void become_command(std::vector<std::string> words,
                                 const std::filesystem::path& output,
                                 const std::filesystem::path& errors);

enum class JobState : std::uint8_t {
  Queued,  ///< A task of it waits or runs.
  Over,
  Unknown,  ///< squeue failed, as it also does once Slurm has forgotten the job.
};

JobState state_of(const SlurmJob& job);

/// Returns whether scancel succeeded.
bool cancel(const SlurmJob& job);

/// A program's messages, on one line.
std::string messages_in(const std::filesystem::path& file);

}  // namespace tilesim::study
