#pragma once

#include "sim/cli/commands.hpp"
#include "sim/input/workloads.hpp"
#include "sim/report/stale_files.hpp"
#include "sim/run/result.hpp"

namespace tilesim::cli {

/// Manages the folders of `--out` and `--dump`, so that no stale output is left in them. It records
/// the files that the program reads, since an array dumped earlier may now be an input, and must
/// then be kept.
class OutputFolders {
 public:
  explicit OutputFolders(const Arguments& arguments);
  ~OutputFolders();
  OutputFolders(const OutputFolders&) = delete;
  OutputFolders& operator=(const OutputFolders&) = delete;

  /// Creates the folders, and throws an InputError for output that could not be written.
  void prepare(const input::Job& job) const;

  /// Writes the result's files, and removes tilesim's earlier files that those do not replace.
  void write(const run::Result& result, std::string_view title, std::ostream& errors) const;

  /// Removes tilesim's earlier files, for a command that ends with nothing to write.
  void clear() const { remove_all_but({}); }

 private:
  using Paths = std::vector<std::filesystem::path>;

  void remove_all_but(Paths spared) const;

  std::optional<std::filesystem::path> m_reports;
  std::optional<std::filesystem::path> m_arrays;
  Paths m_inputs;
};

}  // namespace tilesim::cli
