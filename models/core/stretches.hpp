#pragma once

#include <algorithm>
#include <functional>
#include <span>

namespace tilesim {

/// Groups consecutive items that have equal keys, and calls `visit` with each group.
template <class Item, class KeyOf, class Visit>
void for_each_stretch(std::span<Item> items, const KeyOf& key_of, const Visit& visit) {
  while (!items.empty()) {
    const auto& key = std::invoke(key_of, items.front());
    const auto end = std::find_if(items.begin() + 1, items.end(), [&](const Item& item) {
      return std::invoke(key_of, item) != key;
    });
    const auto size = static_cast<std::size_t>(end - items.begin());
    visit(items.first(size));
    items = items.subspan(size);
  }
}

}  // namespace tilesim
