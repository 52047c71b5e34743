#include "sim/report/stale_files.hpp"

#include <fstream>

#include <boost/crc.hpp>
#include <nlohmann/json.hpp>

#include "sim/report/json.hpp"
#include "sim/report/output_files.hpp"

namespace tilesim::report {
namespace {

namespace fs = std::filesystem;

/// A hidden file that lists the arrays which tilesim wrote, since a .npy file cannot name its
/// maker.
constexpr const char* array_record_name = ".tilesim.json";

/// A file that tilesim writes, and text near its start by which it is known.
struct KnownFile {
  const char* name;
  std::string_view mark;
};

constexpr std::string_view page_mark = "<title>tilesim</title>";

constexpr auto report_files = std::to_array<KnownFile>({
    {"report.json", ",\n  \"machine\": {\n    \"name\": "},
    {"report.html", page_mark},
    {"ops.csv", "name,op,flops,compute_sets,estimate_cycles,"},
    {"trace.json", R"({"displayTimeUnit":"ns","otherData":{"cut":)"},
    {"tiles.vcd", "$version tilesim $end"},
});

constexpr auto validation_files = std::to_array<KnownFile>({
    {"validation.json", ",\n  \"study\": "},
    {"validation.html", page_mark},
});

bool is_marked(const fs::path& folder, const KnownFile& known) {
  constexpr std::streamsize opening_size = 256;
  const fs::path path = folder / known.name;
  if (!fs::is_regular_file(fs::symlink_status(path))) {
    return false;
  }
  std::string opening(opening_size, '\0');
  std::ifstream(path, std::ios::binary).read(opening.data(), opening_size);
  return opening.find(known.mark) != std::string::npos;
}

void remove_if_marked(const fs::path& folder, const KnownFile& known) {
  if (is_marked(folder, known)) {
    fs::remove(folder / known.name);
  }
}

bool holds_any(const fs::path& folder, std::span<const KnownFile> files) {
  return std::ranges::any_of(files,
                             [&](const KnownFile& known) { return is_marked(folder, known); });
}

/// Whether a folder holds a study's results. One that was stopped, or run in shards, has only its
/// points.
bool holds_study(const fs::path& folder) {
  const auto is_point = [](const fs::path& point) { return fs::exists(point / "point.json"); };
  std::error_code has_no_points;
  return is_marked(folder, {"results.html", page_mark}) || holds_any(folder, validation_files) ||
         std::ranges::any_of(fs::directory_iterator(folder / "points", has_no_points), is_point);
}

/// The size and the checksum, which tell whether a file is still as it was written.
Json fingerprint_of(const fs::path& path) {
  constexpr std::streamsize chunk_size = 1 << 16;
  std::ifstream file(path, std::ios::binary);
  std::vector<char> chunk(chunk_size);
  boost::crc_32_type checksum;
  while (file.read(chunk.data(), chunk_size).gcount() > 0) {
    checksum.process_bytes(chunk.data(), file.gcount());
  }
  return {{"bytes", fs::file_size(path)}, {"crc32", checksum.checksum()}};
}

/// Removes the dumped arrays that are unchanged. It walks the folder's entries and not the
/// record's, so that a record cannot delete a file elsewhere.
void remove_recorded_arrays(const fs::path& folder, const FileNames& spared) {
  const Json record = Json::parse(std::ifstream(folder / array_record_name), nullptr, false);
  if (!record.is_object()) {
    return;
  }
  for (const fs::path& path : std::vector<fs::path>(fs::directory_iterator(folder), {})) {
    const std::string name = path.filename().string();
    if (record.contains(name) && !spared.contains(name) &&
        fs::is_regular_file(fs::symlink_status(path)) && record[name] == fingerprint_of(path)) {
      fs::remove(path);
    }
  }
  fs::remove(folder / array_record_name);
}

}  // namespace

void remove_stale_files(const fs::path& folder, const FileNames& spared) {
  for (const KnownFile& known : report_files) {
    if (!spared.contains(known.name)) {
      remove_if_marked(folder, known);
    }
  }
  remove_recorded_arrays(folder, spared);
}

void record_dumped_arrays(const fs::path& folder, const FileNames& arrays) {
  Json record;
  for (const std::string& name : arrays) {
    record[name] = fingerprint_of(folder / name);
  }
  if (!arrays.empty()) {
    write_whole(folder / array_record_name, json_text(record));
  }
}

void check_folder_for_run(const fs::path& folder) {
  if (holds_study(folder)) {
    throw InputError(Origin::of(folder.string()), "this folder holds a study's results",
                     "give --out another folder");
  }
}

void check_folder_for_study(const fs::path& folder) {
  // A study can always be resumed, whatever has been put beside it.
  if (holds_any(folder, report_files) && !holds_study(folder)) {
    throw InputError(Origin::of(folder.string()), "this folder holds the report of a run or a plan",
                     "give --out another folder");
  }
}

void remove_stale_validation(const fs::path& folder) {
  for (const KnownFile& known : validation_files) {
    remove_if_marked(folder, known);
  }
}

void remove_stale_search(const fs::path& folder) {
  remove_if_marked(folder, {"search.json", ",\n  \"study\": "});
}

}  // namespace tilesim::report
