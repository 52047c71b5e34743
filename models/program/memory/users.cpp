#include "models/program/memory/users.hpp"

#include <algorithm>
#include <map>

#include "models/program/memory/live_bytes.hpp"

namespace tilesim {

std::vector<MemoryUser> memory_users_of(const Program& program, const Allocation& allocation,
                                        TileId tile) {
  const TileUsage& usage = allocation.tiles[index(tile)];
  std::map<std::pair<std::string, OwnerId>, Bytes> by_name;
  for (std::size_t i = 0; i < program.storages.size(); ++i) {
    const Storage& storage = program.storages[i];
    const bool is_live = allocation.liveness.of_storages[i].contains(usage.fullest_moment);
    if (const Bytes bytes = is_live ? bytes_on({tile, 1}, *storage.variables) : Bytes(0);
        bytes > Bytes(0)) {
      by_name[{storage.text(), storage.purpose == Purpose::Tensor ? no_owner : storage.owner}] +=
          bytes;
    }
  }
  std::vector<MemoryUser> users;
  users.reserve(by_name.size() + category_names.size());
  for (const auto& [user, bytes] : by_name) {
    users.push_back({user.first, bytes, user.second});
  }
  for (Count i = index(Category::VertexState); i < std::ssize(category_names); ++i) {
    if (usage.categories.at(i) > Bytes(0) && id_at<Category>(i) != Category::HostBuffers) {
      std::string name(category_names.at(i));
      std::ranges::replace(name, '_', ' ');
      users.push_back({name, usage.categories.at(i)});
    }
  }
  std::ranges::stable_sort(users, std::greater{}, &MemoryUser::bytes);
  return users;
}

}  // namespace tilesim
