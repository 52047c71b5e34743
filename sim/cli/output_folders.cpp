#include "sim/cli/output_folders.hpp"

#include "sim/input/formats/files.hpp"
#include "sim/input/formats/npy.hpp"
#include "sim/report/output_files.hpp"
#include "sim/report/report.hpp"
#include "sim/report/tracks.hpp"

namespace tilesim::cli {
namespace {

namespace fs = std::filesystem;

/// A file to write. Its content is made only then, so that one file is in memory at a time.
struct PendingFile {
  fs::path path;
  std::function<std::string()> content;
};

std::vector<PendingFile> reports_of(const run::Result& result, const fs::path& folder,
                                    std::string_view title) {
  std::vector<PendingFile> files{
      {folder / "report.json", [&] { return report::json_report(result); }},
      {folder / "ops.csv", [&] { return report::ops_csv(result); }},
      {folder / "report.html", [&result, title] { return report::html_report(result, title); }}};
  if (result.details) {
    files.push_back({folder / "trace.json", [&] { return report::perfetto_trace(result); }});
  }
  if (result.details && !result.details->trace.tiles.empty()) {
    files.push_back({folder / "tiles.vcd", [&] { return report::vcd_dump(result); }});
  }
  return files;
}

void tell_of_omissions(const run::Result& result, const fs::path& folder, std::ostream& errors) {
  for (const std::string& omission : report::omissions_of(result)) {
    errors << (folder / "trace.json").string() << ": " << omission << "\n";
  }
  if (const hardware::Trace& trace = result.details->trace; trace.tiles_cut_at) {
    errors << (folder / "tiles.vcd").string() << ": " << report::vcd_cut_text(trace) << "\n";
  }
}

}  // namespace

OutputFolders::OutputFolders(const Arguments& arguments)
    : m_reports(arguments.out_folder), m_arrays(arguments.dump_folder) {
  input::watch_inputs([this](const fs::path& path) { m_inputs.push_back(path); });
}

OutputFolders::~OutputFolders() {
  input::watch_inputs({});
}

void OutputFolders::prepare(const input::Job& job) const {
  if (m_reports) {
    report::check_folder_for_run(*m_reports);
  }
  if (m_arrays) {
    report::check_dump_names(job.workload.output_names);
    report::prepare_folder(*m_arrays);
  }
  if (m_reports) {
    report::prepare_folder(*m_reports);
  }
}

void OutputFolders::write(const run::Result& result, std::string_view title,
                          std::ostream& errors) const {
  std::vector<PendingFile> files;
  if (m_reports) {
    files = reports_of(result, *m_reports, title);
  }
  report::FileNames arrays;
  for (const NamedArray& output : result.outputs) {
    const std::string name = report::dump_file_name(output.name);
    arrays.insert(name);
    files.push_back({m_arrays.value() / name, [&] { return input::to_npy(output.values); }});
  }

  // Nothing is removed until all is written, so a full disk takes no earlier file away.
  Paths written;
  for (const auto& [path, content] : files) {
    report::write_whole(path, content());
    written.push_back(path);
  }
  remove_all_but(written);
  if (m_arrays) {
    report::record_dumped_arrays(*m_arrays, arrays);
  }
  if (m_reports && result.details) {
    tell_of_omissions(result, *m_reports, errors);
  }
}

void OutputFolders::remove_all_but(Paths spared) const {
  spared.insert(spared.end(), m_inputs.begin(), m_inputs.end());
  for (const std::optional<fs::path>& folder : {m_reports, m_arrays}) {
    if (!folder || !fs::is_directory(*folder)) {
      continue;
    }
    report::FileNames names;
    for (const fs::path& path : spared) {
      const fs::path resolved = fs::weakly_canonical(fs::absolute(path));
      if (resolved.parent_path() == fs::canonical(*folder)) {
        names.insert(resolved.filename().string());
      }
    }
    report::remove_stale_files(*folder, names);
  }
}

}  // namespace tilesim::cli
