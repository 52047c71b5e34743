#pragma once

#include "models/core/count.hpp"

/// The instruction counts of an on-tile copy, in bundles. Both the vertex and the planners read
/// them here.
///
/// Poplar's copy kernels are unpublished, so these count the instructions of a plain loop. The
/// machine's `library.copy_entry` is the rest of a measured call.
namespace tilesim::kernels::copy_figures {

inline constexpr Count descriptor_bundles = 8;
inline constexpr Count next_run_bundles = 2;
inline constexpr Count word_bundles = 2;          ///< A load and a store.
inline constexpr Count shifted_word_bundles = 3;  ///< A load, a shift and a store.
inline constexpr Count subword_bundles = 4;  ///< A load, then reading, changing and writing a word.

/// The step to the next run, if runs are narrower than a vector word. With these, the plain loop
/// takes the 3.1 and 5.1 clocks a byte that PopLibs fitted to Poplar's copies of lone words and
/// halves.
inline constexpr Count next_word_run_bundles = 10;
inline constexpr Count next_subword_run_bundles = 6;

/// The shortest misaligned run that is shifted word by word, and not copied element by element.
inline constexpr Count least_shifted_bytes = 16;

/// The least work that is worth giving to another worker.
inline constexpr Count least_share_bytes = 64;

}  // namespace tilesim::kernels::copy_figures
