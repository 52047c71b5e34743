#pragma once

#include <map>

#include "sim/input/graph/resolve.hpp"

/// A call's name stands for its file's first output, which also feeds the next repeat. A map of
/// outputs has no order, so its first is chosen by what the outputs are.
namespace tilesim::input {

struct OutputCandidate {
  Scoped name;             ///< Its name in the first repeat.
  bool is_unread = false;  ///< Whether no op of the called file reads it.
};

/// A call with several outputs that could be its first.
struct OutputChoice {
  std::string name;
  std::string family;  ///< The call's name, with `*` for the repeat numbers of the calls around it.
  Field outputs;       ///< The called file's map of outputs.
  std::vector<OutputCandidate> candidates{};  ///< In the order of their ops.
  std::vector<Scoped> mapped_inputs{};        ///< The mapped tensors that an output might feed.
  std::vector<Scoped> other_inputs{};
  std::string chosen{};  ///< The candidate that the call was expanded with.
  bool is_carried = false;
  bool is_read = false;  ///< Whether an op may read the call's name.
};

/// The first output of each call, by the call's name.
using FirstOutputs = std::map<std::string, std::string>;

/// Records each call's first output, where the preview has the shapes that decide it. Returns
/// whether any call was expanded with another, so that the workload must be expanded again.
bool choose_first_outputs(std::span<const OutputChoice> calls, const GraphPreview& preview,
                          FirstOutputs& firsts);

/// Notes for the report, which name the choices. Refuses a tie on which the results depend.
std::vector<std::string> first_output_notes(std::span<const OutputChoice> calls,
                                            const GraphPreview& preview);

}  // namespace tilesim::input
