#pragma once

#include <algorithm>
#include <vector>

#include "models/tensor/layout.hpp"

namespace tilesim::compiler::static_sparse {

/// A tensor that lies linearly over the tiles. Its elements are known by their *addresses*: their
/// positions in the order in which they lie, padding included.
struct LinearTensor {
  SharedLayout layout;
  std::vector<Interval> addresses;  ///< The addresses that each buffer holds.

  /// Calls `visit` with each buffer that holds some of `wanted`, and the addresses that it holds.
  template <class Visit>
  void for_each_holder(Interval wanted, const Visit& visit) const {
    auto held = std::ranges::upper_bound(addresses, wanted.begin, {}, &Interval::end);
    for (; held != addresses.end() && held->begin < wanted.end; ++held) {
      visit(held - addresses.begin(), intersection(*held, wanted));
    }
  }
};

/// The linear layout of a tensor of one axis.
LinearTensor linear_values(const TensorType& type, TileSet tiles);

/// The linear layout of x or y, of shape [batch, channels]. It is stored as [channels / block,
/// padded_batch, block].
LinearTensor linear_activations(const TensorType& type, Count padded_batch, Count block,
                                TileSet tiles);

}  // namespace tilesim::compiler::static_sparse
