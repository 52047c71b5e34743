#pragma once

#include <deque>

#include "sim/input/calls/first_outputs.hpp"
#include "sim/input/calls/repeats.hpp"
#include "sim/input/imports.hpp"

namespace tilesim::input {

/// A workload's tensors and ops, with those of the files that it calls.
struct Expansion {
  std::vector<Scoped> tensors;
  std::vector<Scoped> ops;
  std::vector<std::pair<std::string, Alias>> aliases;
  std::vector<DeclaredOutput> outputs;
  std::vector<DeclaredUpdate> updates;
  std::vector<RepeatedCall> repeated_calls;
  std::vector<OutputChoice> output_choices;
  std::vector<std::string> notes;  ///< Notes on settings of the calls that have no effect.
  /// Owns the settings that the fields above point to, apart from those of the main document.
  std::deque<Setting> settings;

  /// Makes a field for a generated name, which is in no file. Errors about it point to `place`.
  Field name_at(const std::string& name, const Field& place);
};

/// A file's ops. Refuses a file that has none.
std::vector<Field> ops_of(const Field& document);
bool is_call(const Field& op);

/// Refuses keys that no workload has.
void check_workload_keys(const Field& document);

/// Inlines every call, once for each repeat. The document's params must be substituted already.
/// `carries` and `firsts` hold the choices that earlier rounds settled. For any other call it
/// guesses: the carry is the first mapped tensor that is not a weight, and the first output is the
/// earliest candidate.
Expansion expand_calls(const Field& document, Imports& imports, const Carries& carries,
                       const FirstOutputs& firsts);

}  // namespace tilesim::input
