#include "sim/input/overrides.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include "sim/input/formats/yaml.hpp"

namespace tilesim::input {
namespace {

bool leads(std::string_view name, std::string_view path) {
  return path.starts_with(name) && (path.size() == name.size() || path[name.size()] == '.');
}

std::string name_of_child(const Setting& parent, std::size_t position) {
  const Setting& child = parent.children[position];
  if (parent.kind == Setting::Kind::Map) {
    return child.key;
  }
  const Setting* name = child.find("name");
  return name != nullptr ? name->text : std::to_string(position);
}

struct PathStep {
  Setting* child = nullptr;
  std::size_t length = 0;  ///< The length of the part of the path that named the child.
};

/// The child that a path starts with. Names may contain dots, so the longest match wins.
PathStep existing_child(Setting& parent, std::string_view path) {
  PathStep best;
  for (std::size_t i = 0; i < parent.children.size(); ++i) {
    const std::string name = name_of_child(parent, i);
    if (leads(name, path) && name.size() > best.length) {
      best = {&parent.children[i], name.size()};
    }
  }
  for (std::size_t i = 0; i < parent.children.size() && best.child == nullptr; ++i) {
    if (parent.kind == Setting::Kind::List && leads(std::to_string(i), path)) {
      best = {&parent.children[i], std::to_string(i).size()};
    }
  }
  return best;
}

/// The tensor or op that a path starts with when case is ignored, if there is exactly one. A CSV
/// header may have changed the case.
PathStep child_in_any_case(Setting& parent, std::string_view path) {
  std::vector<PathStep> matches;
  for (std::size_t i = 0; i < parent.children.size(); ++i) {
    const std::string name = name_of_child(parent, i);
    if (boost::istarts_with(path, name + ".")) {
      matches.push_back({&parent.children[i], name.size()});
    }
  }
  return matches.size() == 1 ? matches.front() : PathStep{};
}

PathStep new_child(Setting& parent, std::string_view path, const Origin& origin) {
  const std::string_view key = path.substr(0, path.find('.'));
  if (parent.kind == Setting::Kind::Scalar) {
    throw InputError(origin, fmt::format("'{}' is one value, and has no '{}'", parent.key, key),
                     "set it as a whole");
  }
  // Only a whole tensor can be added: one of its keys alone means a misspelt name.
  if (parent.kind == Setting::Kind::List || (parent.key == "tensors" && key != path)) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < parent.children.size(); ++i) {
      names.push_back(name_of_child(parent, i));
    }
    throw InputError(origin, fmt::format("'{}' has no '{}'", parent.key, key),
                     suggestion(key, Words(names.begin(), names.end())));
  }
  parent.kind = Setting::Kind::Map;
  parent.children.push_back({Setting::Kind::Null, origin, std::string(key)});
  return {&parent.children.back(), key.size()};
}

}  // namespace

Override Override::parse(const std::string& assignment) {
  const Origin origin = Origin::of("--set " + assignment);
  const std::size_t equals = assignment.find('=');
  const std::string path = boost::algorithm::trim_copy(assignment.substr(0, equals));
  if (equals == std::string::npos || path.empty() || equals + 1 == assignment.size()) {
    throw InputError(origin, "a key or a value is missing", "write it as in machine.tiles=64");
  }
  return {path, parse_yaml(assignment.substr(equals + 1), origin)};
}

void apply_override(Setting& document, std::string_view path, const Setting& value) {
  PathStep step = existing_child(document, path);
  if (step.child == nullptr && (document.key == "tensors" || document.key == "ops")) {
    step = child_in_any_case(document, path);
  }
  if (step.child == nullptr) {
    step = new_child(document, path, value.origin);
  }
  Setting& child = *step.child;
  if (step.length < path.size()) {
    apply_override(child, path.substr(step.length + 1), value);
    return;
  }
  std::string key = std::move(child.key);
  child = value;
  child.key = std::move(key);
}

}  // namespace tilesim::input
