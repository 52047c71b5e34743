#include "sim/study/folder.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/input/formats/files.hpp"
#include "sim/report/output_files.hpp"
#include "sim/report/stale_files.hpp"

namespace tilesim::study {
namespace {

namespace fs = std::filesystem;

constexpr const char* record_name = "point.json";
constexpr const char* retired_name = "retired";
constexpr const char* report_name = "report.json";

std::string digest_of(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

/// A file's content, or an empty string if it cannot be read.
std::string content_of(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(text).str();
}

/// A fingerprint that changes when the file does. A large file's is its size and time, to save
/// reading it.
std::string stamp_of(const fs::path& path) {
  constexpr std::uintmax_t most_read = 1 << 20;
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) {
    return "absent";
  }
  return size <= most_read
             ? digest_of(content_of(path))
             : fmt::format("{} {}", size, fs::last_write_time(path).time_since_epoch().count());
}

/// The number that a folder's name starts with, or 0.
Count index_in_name(const fs::path& folder) {
  return std::strtoll(folder.filename().c_str(), nullptr, 10);
}

/// A point's record, or an empty object if it is missing or damaged.
report::Json record_in(const fs::path& folder) {
  report::Json record = report::Json::parse(content_of(folder / record_name), nullptr, false);
  return record.contains("signature") && record["signature"].is_string() ? record
                                                                         : report::Json::object();
}

}  // namespace

StudyFolder::StudyFolder(fs::path path, const Study& study)
    : m_path(std::move(path)), m_study(study), m_program_stamp(stamp_of("/proc/self/exe")) {
  report::check_folder_for_study(m_path);
  report::prepare_folder(m_path / "points");
}

fs::path StudyFolder::folder_of(Count index) const {
  return m_path / "points" / std::to_string(index);
}

std::string StudyFolder::signature_of(Count index) const {
  return digest_of(m_study.point(index).settings_text());
}

void StudyFolder::retire_outdated() const {
  const fs::path retired = m_path / retired_name;
  const std::vector<fs::path> folders(fs::directory_iterator(m_path / "points"), {});
  for (const fs::path& folder : folders) {
    const std::string signature = record_in(folder).value("signature", "");
    const Count index = index_in_name(folder);
    const bool is_ours = folder == folder_of(index) && !signature.empty() &&
                         std::ranges::all_of(signature, [](char c) { return std::isxdigit(c); });
    if (is_ours && (index >= m_study.size() || signature != signature_of(index))) {
      report::prepare_folder(retired);
      fs::remove_all(retired / signature);
      fs::rename(folder, retired / signature);
    }
  }
}

void StudyFolder::restore_retired(Count index) const {
  const fs::path retired = m_path / retired_name;
  std::error_code has_none;
  fs::rename(retired / signature_of(index), folder_of(index), has_none);
  std::error_code is_in_use;
  fs::remove(retired, is_in_use);
}

void StudyFolder::realign() const {
  retire_outdated();
  for (Count index = 0; index < m_study.size() && fs::exists(m_path / retired_name); ++index) {
    restore_retired(index);
  }
}

std::vector<Count> StudyFolder::stored_points() const {
  std::vector<Count> indices;
  for (const fs::directory_entry& entry : fs::directory_iterator(m_path / "points")) {
    const fs::path& folder = entry.path();
    const Count index = index_in_name(folder);
    if (index >= 0 && index < m_study.size() && folder == folder_of(index)) {
      indices.push_back(index);
    }
  }
  std::ranges::sort(indices);
  return indices;
}

bool StudyFolder::are_unchanged(const Stamps& inputs) {
  return std::ranges::all_of(inputs, [&](const auto& input) {
    std::string& known = m_known_stamps[input.first];
    known = known == input.second ? known : stamp_of(input.first);
    return known == input.second;
  });
}

std::optional<Outcome> StudyFolder::outcome_of(Count index) {
  const report::Json record = record_in(folder_of(index));
  try {
    Outcome outcome{.reason = record.at("reason"),
                    .is_input_error = record.at("input_error"),
                    .params = record.at("params"),
                    .report = content_of(folder_of(index) / report_name)};
    const auto* status = std::ranges::find(status_names, record.at("status").get<std::string>());
    outcome.status = id_at<Status>(status - status_names.begin());
    const bool is_current =
        status != status_names.end() && record.at("signature") == signature_of(index) &&
        record.at("program") == m_program_stamp &&
        record.at("report") == digest_of(outcome.report) && are_unchanged(record.at("inputs"));
    return is_current ? std::optional(std::move(outcome)) : std::nullopt;
  } catch (const report::Json::exception&) {
    return std::nullopt;
  }
}

void StudyFolder::run_and_store(Count index) const {
  Stamps inputs;
  input::watch_inputs([&](const fs::path& path) {
    inputs.try_emplace(fs::absolute(path).string(), stamp_of(path));
  });
  const Outcome outcome = run_point(m_study.point(index));
  input::watch_inputs({});
  try {
    store(index, outcome, inputs);
  } catch (const InputError& unwritten) {
    store(index, {Status::Error, unwritten.what(), true});  // There may be room for the reason.
  }
}

void StudyFolder::forget(Count index) const {
  fs::remove(folder_of(index) / record_name);
  fs::remove(folder_of(index) / report_name);
}

void StudyFolder::store(Count index, const Outcome& outcome, const Stamps& inputs) const {
  const fs::path folder = folder_of(index);
  report::prepare_folder(folder);
  if (outcome.report.empty()) {
    fs::remove(folder / report_name);
  } else {
    report::write_whole(folder / report_name, outcome.report);
  }
  report::write_whole(
      folder / record_name,
      report::json_text({{"status", status_names.at(tilesim::index(outcome.status))},
                         {"reason", outcome.reason},
                         {"input_error", outcome.is_input_error},
                         {"params", outcome.params},
                         {"signature", signature_of(index)},
                         {"program", m_program_stamp},
                         {"inputs", inputs},
                         {"report", digest_of(outcome.report)}}));
}

}  // namespace tilesim::study
