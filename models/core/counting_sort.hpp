#pragma once

#include <functional>
#include <numeric>
#include <vector>

#include "models/core/count.hpp"

namespace tilesim {

/// A stable sort in linear time, for keys from 0 to below `keys`, such as tiles.
template <class Item, class KeyOf>
void counting_sort(std::vector<Item>& items, Count keys, const KeyOf& key_of) {
  std::vector<std::size_t> next_place(keys + 1);
  for (const Item& item : items) {
    ++next_place[std::invoke(key_of, item) + 1];
  }
  std::partial_sum(next_place.begin(), next_place.end(), next_place.begin());
  std::vector<Item> sorted(items.size());
  for (Item& item : items) {
    const std::size_t place = next_place[std::invoke(key_of, item)]++;
    sorted[place] = std::move(item);
  }
  items = std::move(sorted);
}

}  // namespace tilesim
