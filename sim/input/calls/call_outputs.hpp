#pragma once

#include <map>
#include <vector>

#include "sim/input/calls/calls.hpp"

namespace tilesim::input {

/// A call whose first repeat has been expanded.
struct CallSite {
  Field call;
  Field caller;    ///< The file that has the call.
  Field document;  ///< The file that it calls.
  /// The called file's tensors that a repeat's output could feed.
  std::vector<CarryCandidate> inputs;
  bool is_nested = false;  ///< Whether the calling file is itself called by another.
};

/// Decides which results of a file are its outputs, and in which order. The file's own calls must
/// have been through `of_call` already.
class OutputLister {
 public:
  OutputLister(Expansion& expansion, const FirstOutputs& firsts)
      : m_expansion(expansion), m_firsts(firsts) {}

  std::vector<DeclaredOutput> of_workload(const Field& document);
  /// The outputs of a called file. The call's own name stands for the first of them.
  std::vector<Field> of_call(const CallSite& site, const RepeatedCall& expanded);

 private:
  std::vector<Field> outputs_of(const Field& document, bool is_called);
  std::vector<Field> unread_results(const Field& document, bool is_called);
  void put_first(OutputChoice choice, std::vector<Field>& outputs);

  Expansion& m_expansion;
  const FirstOutputs& m_firsts;
  /// Each call's outputs after the first.
  std::map<const Setting*, std::vector<Field>> m_further_outputs;
};

/// Whether a file places any of its outputs on the host or in remote memory.
bool has_outputs_off_chip(const Field& document);

}  // namespace tilesim::input
