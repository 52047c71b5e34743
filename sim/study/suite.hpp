#pragma once

#include <filesystem>

#include "sim/report/json.hpp"

/// A suite is a folder of studies that are validated together.
namespace tilesim::study {

/// The YAML files directly in the folder, in order of their names. There is at least one.
std::vector<std::filesystem::path> studies_in(const std::filesystem::path& folder);

/// Writes the files of workloads/published, which the program carries, and the workloads that they
/// use. Returns the folder of the studies.
std::filesystem::path unpack_published_suite(const std::filesystem::path& folder);

/// A suite's summary, from the documents of its validations.
report::Json suite_document(const report::Json& validations);

}  // namespace tilesim::study
