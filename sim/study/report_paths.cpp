#include "sim/study/report_paths.hpp"

#include <nlohmann/json.hpp>

#include "models/core/wording.hpp"

namespace tilesim::study {
namespace {

std::string name_of_item(const std::string& key, const report::Json& value,
                         const report::Json& parent) {
  return parent.is_array() && value.contains("name") ? value["name"].get<std::string>() : key;
}

/// How much of a path was matched: the node reached, and the rest of the path.
struct PathMatch {
  const report::Json* node = nullptr;
  std::string_view last_name;
  std::string_view rest;
};

/// Follows a path as far as possible. Names may contain dots, so every name that is a prefix of the
/// path is tried.
PathMatch follow(const PathMatch& from) {
  PathMatch best = from;
  if (from.rest.empty() || !from.node->is_structured()) {
    return best;
  }
  for (const auto& [key, value] : from.node->items()) {
    for (const std::string& name : {name_of_item(key, value, *from.node), key}) {
      const std::size_t length = name.size();
      if (from.rest == name || (from.rest.starts_with(name) && from.rest[length] == '.')) {
        const std::string_view rest = from.rest.substr(std::min(length + 1, from.rest.size()));
        const PathMatch reach = follow({&value, from.rest.substr(0, length), rest});
        best = reach.rest.size() < best.rest.size() ? reach : best;
      }
    }
  }
  return best;
}

std::optional<double> figure_of(const PathMatch& reach) {
  if (reach.rest.empty() && reach.node->is_boolean()) {
    return reach.node->get<bool>() ? 1 : 0;
  }
  return reach.rest.empty() && reach.node->is_number() ? std::optional(reach.node->get<double>())
                                                       : std::nullopt;
}

}  // namespace

std::optional<double> figure_at(const report::Json& report, std::string_view path) {
  return figure_of(follow({&report, {}, path}));
}

std::optional<std::string> path_remedy(const report::Json& blank, std::string_view path) {
  const PathMatch reach = follow({&blank, {}, path});
  const Words filled_later{"phases", "plan", "per_tile"};
  if (figure_of(reach) ||
      (!reach.rest.empty() && std::ranges::count(filled_later, reach.last_name) > 0)) {
    return std::nullopt;
  }
  if (reach.node->empty() || !reach.node->is_structured()) {
    return "name one number, as docs/reports.md lists them";
  }
  std::vector<std::string> names;
  for (const auto& [key, value] : reach.node->items()) {
    names.push_back(name_of_item(key, value, *reach.node));
  }
  return suggestion(reach.rest.substr(0, reach.rest.find('.')), Words(names.begin(), names.end()));
}

std::string_view optional_model_of(std::string_view path) {
  if (path.starts_with("area.")) {
    return "area";
  }
  const bool is_of_entry = path.starts_with("ops.") || path.starts_with("transfers.");
  return path.starts_with("energy.") || (is_of_entry && path.ends_with(".joules")) ? "energy" : "";
}

}  // namespace tilesim::study
