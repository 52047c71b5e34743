#pragma once

#include "models/core/random.hpp"
#include "models/kernels/pointwise.hpp"

namespace tilesim::kernels {

/// Which elements of one micro-batch a dropout keeps. It stands in for the tiles' random
/// generators. Unlike them it depends only on an element's index, and not on where that lies.
class DropoutMask {
 public:
  /// `number` counts micro-batches, each of so many `elements`.
  DropoutMask(double rate, double key, double number, Count elements);

  bool keeps(Count element) const;

 private:
  double m_rate;
  RandomKey m_key;
  Count m_first;
};

/// Some elements of the output, and their indices in the whole micro-batch.
struct MaskedBlock {
  struct Loop {
    Count count = 0;
    Count stride = 0;
    Count index_stride = 0;
  };

  VariableId variable{};
  Count offset = 0;
  Count first_index = 0;
  boost::container::small_vector<Loop, 2> loops{};
};

/// All that one tile does for a dropout.
struct DropoutTask {
  double rate = 0;
  Count elements = 0;  ///< Of the whole micro-batch.
  Region number{};     ///< One float.
  Region key{};        ///< The same.
  /// The loop over the elements, of the function `DropoutScale`.
  std::unique_ptr<const Vertex> loop{};
  std::vector<MaskedBlock> blocks{};  ///< All that the loop writes.
};

std::unique_ptr<Vertex> make_vertex(DropoutTask task);

}  // namespace tilesim::kernels
