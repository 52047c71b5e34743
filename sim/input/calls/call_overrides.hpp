#pragma once

#include "sim/input/calls/calls.hpp"
#include "sim/input/overrides.hpp"

/// Overrides of the tensors and ops inside a call, as in `--set ops.encoder/*/up.partials=half`.
namespace tilesim::input {

/// Whether an override is for a tensor or an op inside one of the document's calls. It can then
/// apply only once the calls are expanded.
bool reaches_into_call(const Override& change, const Setting& document);

/// Applies such an override to each tensor or op that it names. Repeats share their settings, so
/// each match first gets a copy of its own.
void apply_inside_calls(Expansion& expansion, const Override& change);

}  // namespace tilesim::input
