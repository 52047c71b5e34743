#pragma once

#include <map>

#include "sim/input/graph/resolve.hpp"

namespace tilesim::input {

/// A tensor of a called file that is no weight, and so may take the previous repeat's output.
struct CarryCandidate {
  Scoped name;  ///< In the first repeat.
  bool is_mapped = false;
  std::optional<ElementType> stated_type{};
};

/// A call with more than one repeat, as it was expanded.
struct RepeatedCall {
  std::string name;
  std::string family;  ///< Its name in all the repeats of the calls around it.
  std::vector<Scope> repeats{};
  std::vector<Field> outputs{};              ///< Of the called file.
  std::vector<CarryCandidate> candidates{};  ///< In the order that the file declares them.
  std::optional<std::string> carry{};        ///< The tensor that each repeat's first output feeds.
  bool states_carry = false;
};

/// By the name of a call: the tensor that it carries, if any.
using Carries = std::map<std::string, std::optional<std::string>>;

/// Records each call's default carry, where the preview has the shapes that decide it. Returns
/// whether any call was expanded with another, so that the workload must be expanded again.
bool choose_carries(std::span<const RepeatedCall> calls, const GraphPreview& preview,
                    Carries& carries);

/// Notes for the report, on calls that had several tensors to carry, or none.
std::vector<std::string> carry_notes(std::span<const RepeatedCall> calls,
                                     const GraphPreview& preview);

struct RepeatOutput {
  Scoped name;
  compiler::Location location = compiler::Location::Chip;
};

/// What the workload needs of a call's last repeat, every repeat must compute. These are the
/// earlier repeats' outputs that nothing reads, which would not run unless they became outputs.
std::vector<RepeatOutput> unread_repeat_outputs(std::span<const RepeatedCall> calls,
                                                const GraphPreview& preview);

}  // namespace tilesim::input
