#pragma once

#include <filesystem>
#include <set>
#include <string>

/// Removal of an earlier command's output files, which could be mistaken for this command's.
namespace tilesim::report {

using FileNames = std::set<std::string>;

/// Removes the reports, traces and arrays that tilesim wrote in a folder earlier, apart from those
/// that are `spared`. A report is known by its name and its opening, and an array by the folder's
/// record, so a file that the user made, renamed or changed stays.
void remove_stale_files(const std::filesystem::path& folder, const FileNames& spared);

/// Records which arrays in a folder are tilesim's, for a later `remove_stale_files`.
void record_dumped_arrays(const std::filesystem::path& folder, const FileNames& arrays);

/// Each refuses a folder that holds the other kind of output, since a run's files and a study's
/// would otherwise be mixed.
void check_folder_for_run(const std::filesystem::path& folder);
void check_folder_for_study(const std::filesystem::path& folder);

/// Removes an earlier validation's summary from a study's folder.
void remove_stale_validation(const std::filesystem::path& folder);

/// Removes an earlier search's summary from a study's folder.
void remove_stale_search(const std::filesystem::path& folder);

}  // namespace tilesim::report
