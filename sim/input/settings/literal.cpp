#include "sim/input/settings/literal.hpp"

#include <cmath>

#include <boost/algorithm/string/replace.hpp>

namespace tilesim::input {
namespace {

void give_origin(Setting& setting, const Origin& origin) {
  setting.origin = setting.origin.file ? setting.origin : origin;
  for (Setting& child : setting.children) {
    give_origin(child, setting.origin);
  }
}

std::string yaml_number(double number) {
  if (std::isfinite(number)) {
    // A float's shortest digits name that float, but would change a large whole number.
    const bool is_float = static_cast<float>(number) == number && number != std::trunc(number);
    return is_float ? fmt::format("{}", static_cast<float>(number)) : fmt::format("{}", number);
  }
  return fmt::format("{}.{}", number < 0 ? "-" : "", std::abs(number));
}

}  // namespace

Literal::Literal(double number) : Literal(yaml_number(number)) {}

Literal Literal::map(const Entries& entries) {
  Setting map{Setting::Kind::Map};
  for (const auto& [key, value] : entries) {
    map.children.emplace_back(value.m_setting).key = key;
  }
  return Literal(std::move(map));
}

Setting Literal::at(const Origin& origin) const {
  Setting setting = m_setting;
  give_origin(setting, origin);
  return setting;
}

void escape_params(Setting& setting) {
  boost::algorithm::replace_all(setting.text, "$", "$$");
  std::ranges::for_each(setting.children, escape_params);
}

}  // namespace tilesim::input
