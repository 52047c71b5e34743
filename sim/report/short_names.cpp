#include "sim/report/short_names.hpp"

#include <algorithm>
#include <set>

#include "sim/report/figures.hpp"

namespace tilesim::report {
namespace {

/// Where each character of a UTF-8 text starts.
std::vector<std::size_t> character_starts(std::string_view text) {
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (starts_character(text[i])) {
      starts.push_back(i);
    }
  }
  return starts;
}

std::string without_middle(const std::string& name, std::size_t width) {
  const std::vector<std::size_t> starts = character_starts(name);
  if (starts.size() <= width) {
    return name;
  }
  const std::size_t head = width / 2;
  const std::size_t tail = width - head - 1;
  return name.substr(0, starts[head]) + "…" + name.substr(starts[starts.size() - tail]);
}

/// The length of the leading folders that the names share.
std::size_t shared_folders(std::span<std::string* const> names) {
  if (names.size() < 2) {
    return 0;
  }
  std::string_view shared = *names.front();
  for (const std::string* name : names) {
    shared = shared.substr(0, std::ranges::mismatch(shared, *name).in1 - shared.begin());
  }
  const std::size_t slash = shared.rfind('/');
  return slash == std::string_view::npos ? 0 : slash;
}

std::size_t distinct_count(std::span<const std::string> names) {
  return std::set(names.begin(), names.end()).size();
}

}  // namespace

std::vector<std::string> short_names(std::span<const std::string> names, std::size_t width) {
  constexpr std::size_t widest = 200;
  std::vector<std::string> whole;
  std::ranges::transform(names, std::back_inserter(whole),
                         [](const std::string& name) { return printable(name); });
  std::vector<std::string*> long_names;
  for (std::string& name : whole) {
    if (character_starts(name).size() > width) {
      long_names.push_back(&name);
    }
  }
  if (const std::size_t shared = shared_folders(long_names); shared > 0) {
    for (std::string* name : long_names) {
      name->replace(0, shared, "…");
    }
  }
  std::vector<std::string> cut(whole.size());
  for (std::size_t room = width;; ++room) {
    std::ranges::transform(whole, cut.begin(),
                           [&](const std::string& name) { return without_middle(name, room); });
    if (room >= widest || distinct_count(cut) == distinct_count(whole)) {
      return cut;
    }
  }
}

}  // namespace tilesim::report
