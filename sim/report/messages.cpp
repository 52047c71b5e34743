// What a run that fails says on standard error.
#include <algorithm>

#include <fmt/format.h>

#include "sim/report/figures.hpp"
#include "sim/report/report.hpp"
#include "sim/report/user_families.hpp"

namespace tilesim::report {

std::string memory_users_text(std::span<const MemoryUser> users) {
  constexpr std::size_t most_users = 3;
  constexpr std::size_t name_width = 48;
  const std::vector<UserFamily> families = user_families(users);
  std::vector<std::string> parts;
  for (const UserFamily& family : at_most(most_users, families)) {
    parts.push_back(fmt::format("{}{} {}", printable(family.name, name_width),
                                family.members_text(), size_text(family.bytes)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string fullest_tile_text(const run::MemoryResult& memory, const Machine& machine) {
  const Count tile = index(memory.fullest_tile);
  return std::ssize(memory.per_tile) > machine.tiles
             ? fmt::format("tile {} of chip {}", tile % machine.tiles, tile / machine.tiles)
             : fmt::format("tile {}", tile);
}

std::string check_message(std::span<const run::OutputCheck> checks) {
  const run::OutputCheck& wrong = *std::ranges::find_if_not(checks, &run::OutputCheck::passed);
  if (wrong.is_all_nan) {
    return fmt::format(
        "check failed: every value of output '{}' is NaN, so nothing can be compared; give it "
        "inputs for which it is defined, or use wider types",
        printable(wrong.name));
  }
  return fmt::format(
      "check failed: output '{}' is {:.3g} from the reference, and may be {:.3g}; if its values "
      "overflow or lose precision, use wider types, and otherwise please report it",
      printable(wrong.name), wrong.error, wrong.tolerance);
}

}  // namespace tilesim::report
