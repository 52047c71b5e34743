#include "sim/input/calls/call_overrides.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace tilesim::input {
namespace {

/// The rest of a path that starts with the name. In the path, `*` stands for any repeat's number.
std::optional<std::string_view> after_name(std::string_view path, std::string_view name) {
  while (!name.empty() && !path.empty()) {
    if (path.front() == name.front()) {
      name.remove_prefix(1);
    } else if (path.starts_with("*/") && name.find('/') != std::string_view::npos) {
      name.remove_prefix(name.find('/'));
    } else {
      break;
    }
    path.remove_prefix(1);
  }
  return name.empty() ? std::optional(path) : std::nullopt;
}

}  // namespace

bool reaches_into_call(const Override& change, const Setting& document) {
  const Setting* ops = document.find("ops");
  return ops != nullptr && std::ranges::any_of(ops->children, [&](const Setting& op) {
           const Setting* name = op.find("name");
           return name != nullptr && op.find("file") != nullptr &&
                  (change.path.starts_with("ops." + name->text + "/") ||
                   change.path.starts_with("tensors." + name->text + "/"));
         });
}

void apply_inside_calls(Expansion& expansion, const Override& change) {
  const bool on_ops = change.path.starts_with("ops.");
  const std::string_view path = std::string_view(change.path).substr(change.path.find('.') + 1);
  std::vector<std::string> families;
  bool found = false;
  for (auto& [field, scope] : on_ops ? expansion.ops : expansion.tensors) {
    const std::string name = on_ops ? field.require("name", "name the op").text() : field.key();
    families.push_back(scope.family + name);
    if (const std::optional<std::string_view> rest = after_name(path, scope.prefix + name + ".")) {
      Setting& own = expansion.settings.emplace_back(field.setting());
      apply_override(own, *rest, change.value);
      field = Field(own, field.path());
      found = true;
    }
  }
  if (!found) {
    const std::string_view name = path.substr(0, path.find('.'));
    throw InputError(change.value.origin,
                     fmt::format("no repeat of the call has a key of '{}'", name),
                     suggestion(name, Words(families.begin(), families.end())));
  }
}

}  // namespace tilesim::input
