#pragma once

#include "models/core/random.hpp"
#include "models/kernels/pointwise.hpp"

namespace tilesim::kernels {

/// The mask that says which elements of one micro-batch a dropout keeps. It replaces the tiles'
/// random generators. Unlike them, it depends only on an element's index and not on its tile.
class DropoutMask {
 public:
  /// `number` is the micro-batch's number in the run, and `elements` its size.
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
  Count elements = 0;  ///< The size of the whole micro-batch.
  Region number{};     ///< The micro-batch's number, as one float.
  Region key{};        ///< The op's key, as one float.
  /// The pointwise vertex that scales the elements, with the function `DropoutScale`.
  std::unique_ptr<const Vertex> loop{};
  std::vector<MaskedBlock> blocks{};  ///< All the elements that `loop` writes.
};

std::unique_ptr<Vertex> make_vertex(DropoutTask task);

}  // namespace tilesim::kernels
