#pragma once

#include <deque>

#include "sim/input/first_outputs.hpp"
#include "sim/input/imports.hpp"
#include "sim/input/repeats.hpp"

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
  std::vector<std::string> notes;  ///< On settings of the calls that have no effect.
  std::deque<Setting> settings;    ///< All that the fields refer to, beside the document.

  /// A name that no file spells out. Errors about it point to `place`.
  Field name_at(const std::string& name, const Field& place);
};

/// A file's ops. Refuses a file that has none.
std::vector<Field> ops_of(const Field& document);
bool is_call(const Field& op);

/// Refuses keys that no workload has.
void check_workload_keys(const Field& document);

/// The document's params are substituted already. A call that neither states its `carry` nor is in
/// `carries` is expanded with the likeliest one: its first mapped tensor that is no weight. One
/// that is not in `firsts` takes the earliest output that might be its first.
Expansion expand_calls(const Field& document, Imports& imports, const Carries& carries,
                       const FirstOutputs& firsts);

}  // namespace tilesim::input
