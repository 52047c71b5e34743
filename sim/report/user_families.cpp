#include "sim/report/user_families.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "models/core/wording.hpp"

namespace tilesim::report {
namespace {

std::string without_layer_numbers(std::string_view name) {
  std::string family;
  for (std::size_t end = name.find_first_of("/."); end != std::string_view::npos;
       end = name.find_first_of("/.")) {
    const bool is_number = end > 0 && name.find_first_not_of("0123456789") == end;
    family += is_number ? "*" : name.substr(0, end);
    family += name[end];
    name.remove_prefix(end + 1);
  }
  return family.append(name);
}

}  // namespace

std::string UserFamily::members_text() const {
  return members > 1 ? fmt::format(" ({})", counted(members, "tensor")) : "";
}

std::vector<UserFamily> user_families(std::span<const MemoryUser> users) {
  std::vector<UserFamily> families;
  std::map<std::string, std::size_t> positions;
  for (const MemoryUser& user : users) {
    const auto [entry, is_new] =
        positions.try_emplace(without_layer_numbers(user.name), families.size());
    if (is_new) {
      families.push_back({user.name});
    }
    UserFamily& family = families[entry->second];
    if (family.name != user.name) {
      family.name = entry->first;
    }
    family.bytes += user.bytes;
    ++family.members;
  }
  std::ranges::stable_sort(families, std::greater{}, &UserFamily::bytes);
  return families;
}

}  // namespace tilesim::report
