#pragma once

#include <map>

#include "sim/input/graph/resolve.hpp"

namespace tilesim::input {

/// A tensor of a called file that could take the previous repeat's output. Weights cannot.
struct CarryCandidate {
  Scoped name;  ///< Its name in the first repeat.
  bool is_mapped = false;
  std::optional<ElementType> stated_type{};
};

/// A call with more than one repeat, as it was expanded.
struct RepeatedCall {
  std::string name;
  std::string family;  ///< The call's name, with `*` for the repeat numbers of the calls around it.
  std::vector<Scope> repeats{};
  std::vector<Field> outputs{};              ///< The outputs of the called file.
  std::vector<CarryCandidate> candidates{};  ///< In the order that the file declares them.
  std::optional<std::string> carry{};        ///< The tensor that each repeat's first output feeds.
  bool states_carry = false;
};

/// The tensor that each call carries from repeat to repeat, if any, by the call's name.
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

/// The outputs of earlier repeats that nothing reads, although the same output of the last repeat
/// is needed. They must become outputs of the workload, or those repeats would be removed as dead
/// code.
std::vector<RepeatOutput> unread_repeat_outputs(std::span<const RepeatedCall> calls,
                                                const GraphPreview& preview);

}  // namespace tilesim::input
