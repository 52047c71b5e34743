#include "sim/study/suite.hpp"

#include <nlohmann/json.hpp>

#include "sim/report/output_files.hpp"
#include "sim/study/validation.hpp"

namespace tilesim::study {
namespace {

std::string name_of_study(const report::Json& validation) {
  return std::filesystem::path(validation["study"].get<std::string>()).stem().string();
}

report::Json family_json(const report::Json& validation, const report::Json& figure) {
  const report::Json& measured = validation["measured"];
  report::Json family{
      {"study", name_of_study(validation)},
      {"path", figure["path"]},
      {"origin", measured["origin"]},
      {"fitted", measured["fitted"]},
      {"source", measured["source"]},
      {"tolerance", (figure["tolerance"].is_null() ? measured : figure)["tolerance"]}};
  family.update(figure["simulation"]);
  return family;
}

}  // namespace

std::vector<std::filesystem::path> studies_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    const bool is_hidden = file.filename().string().starts_with('.');
    if (!is_hidden && (file.extension() == ".yaml" || file.extension() == ".yml")) {
      files.push_back(file);
    }
  }
  if (files.empty()) {
    throw InputError(Origin::of(folder.string()), "this folder has no .yaml file",
                     "name a study, or a folder of studies");
  }
  std::ranges::sort(files);
  return files;
}

std::filesystem::path unpack_published_suite(const std::filesystem::path& folder) {
  static const std::map<std::string_view, std::string_view> files{
#include "published_files.inc"
  };
  for (const auto& [name, text] : files) {
    report::prepare_folder((folder / name).parent_path());
    report::write_whole(folder / name, text);
  }
  return folder / "published";
}

report::Json suite_document(const report::Json& validations) {
  report::Json families = report::Json::array();
  report::Json estimates = report::Json::array();
  report::Json gains = report::Json::array();
  bool has_passed = true;
  for (const report::Json& validation : validations) {
    const auto named = [&](report::Json row, const char* detail) {
      row.erase(detail);
      row["study"] = name_of_study(validation);
      return row;
    };
    has_passed = has_passed && validation["complete"] == true;
    if (const report::Json& own = validation["own_estimate"]; !own.is_null()) {
      estimates.emplace_back(named(own, "rows"))["name"] = "own_estimate";
    }
    if (const report::Json& measured = validation["measured"]; !measured.is_null()) {
      has_passed = has_passed && measured["passed"] != false;
      for (const report::Json& figure : measured["figures"]) {
        families.push_back(family_json(validation, figure));
      }
      continue;
    }
    for (const report::Json& kind : validation["estimate"]["kinds"]) {
      estimates.push_back(named(kind, "phases"));
    }
    for (const report::Json& gain : validation["gain"]) {
      gains.push_back(named(gain, "rows"));
    }
  }
  return {{"version", validation_version}, {"passed", has_passed}, {"families", families},
          {"estimates", estimates},        {"gains", gains},       {"studies", validations}};
}

}  // namespace tilesim::study
