#pragma once

#include <nlohmann/json.hpp>

#include "sim/report/json.hpp"

namespace tilesim::report {

/// An object with a key for each name, whose value is the count of the quantity beside it.
Json named_counts(const auto& names, const auto& quantities) {
  Json json = Json::object();
  for (std::size_t i = 0; i < names.size(); ++i) {
    json[std::string(names.at(i))] = quantities.at(i).count();
  }
  return json;
}

}  // namespace tilesim::report
