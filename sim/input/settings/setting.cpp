#include "sim/input/settings/setting.hpp"

#include <algorithm>

namespace tilesim::input {

const Setting* Setting::find(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &Setting::key);
  return kind == Kind::Map && found != children.end() ? &*found : nullptr;
}

Setting* Setting::find(std::string_view name) {
  const auto found = std::ranges::find(children, name, &Setting::key);
  return kind == Kind::Map && found != children.end() ? &*found : nullptr;
}

}  // namespace tilesim::input
