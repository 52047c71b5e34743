#include "sim/input/calls/repeats.hpp"

#include <ranges>

#include <fmt/format.h>

namespace tilesim::input {
namespace {

/// The best candidates for a call's carry, in their order of declaration. Returns nullopt if the
/// call leaves no choice, or if the output's shape is not known.
std::optional<Words> best_carries(const RepeatedCall& call, const GraphPreview& preview) {
  if (call.states_carry || call.outputs.empty()) {
    return std::nullopt;
  }
  const Scoped first_output{call.outputs.front(), call.repeats.front()};
  if (!preview.names.has_value(first_output)) {
    return Words{};
  }
  const std::optional<TensorType> output = preview.type_of(first_output);
  if (!output) {
    return std::nullopt;
  }
  Words mapped_and_alike;
  Words alike;
  Words mapped;
  for (const CarryCandidate& candidate : call.candidates) {
    const std::optional<TensorType> type = preview.type_of(candidate.name);
    const bool has_shape = type && type->shape == output->shape;
    const std::string& name = candidate.name.field.text();
    if (candidate.is_mapped) {
      Words& rank = has_shape ? mapped_and_alike : mapped;
      rank.push_back(name);
    } else if (has_shape && candidate.stated_type.value_or(output->element) == output->element) {
      alike.push_back(name);
    }
  }
  if (!mapped_and_alike.empty()) {
    return mapped_and_alike;
  }
  return alike.empty() ? mapped : alike;
}

/// The values that a growing set of outputs depends on.
class NeededValues {
 public:
  explicit NeededValues(const compiler::Graph& graph) : m_graph(graph) {
    for (const compiler::Output& output : graph.outputs) {
      add(output.value);
    }
  }

  bool contains(compiler::ValueId value) const { return m_values.contains(value); }

  void add(compiler::ValueId output) {
    std::vector<compiler::ValueId> pending{output};
    while (!pending.empty()) {
      const compiler::ValueId value = pending.back();
      pending.pop_back();
      const std::optional<compiler::OpId> producer = m_graph[value].producer;
      if (m_values.insert(value).second && producer) {
        std::ranges::copy(m_graph[*producer].inputs, std::back_inserter(pending));
      }
    }
  }

 private:
  const compiler::Graph& m_graph;
  std::set<compiler::ValueId> m_values;
};

/// Makes `output` of every repeat an output of the workload, if that of the last repeat is needed.
/// All go to the same location.
void add_earlier_outputs(const RepeatedCall& call, const Field& output, const GraphPreview& preview,
                         NeededValues& needed, std::vector<RepeatOutput>& added) {
  if (!preview.names.has_value({output, call.repeats.back()})) {
    return;
  }
  const compiler::ValueId last = preview.names.value({output, call.repeats.back()});
  if (!needed.contains(last)) {
    return;
  }
  const auto declared = std::ranges::find(preview.graph.outputs, last, &compiler::Output::value);
  const compiler::Location location =
      declared == preview.graph.outputs.end() ? compiler::Location::Chip : declared->location;
  // Backwards, since a later repeat may need an earlier one's output anyway.
  for (const Scope& repeat : std::views::reverse(call.repeats)) {
    const compiler::ValueId value = preview.names.value({output, repeat});
    if (!needed.contains(value)) {
      needed.add(value);
      added.push_back({{output, repeat}, location});
    }
  }
}

}  // namespace

bool choose_carries(std::span<const RepeatedCall> calls, const GraphPreview& preview,
                    Carries& carries) {
  bool has_changed = false;
  for (const RepeatedCall& call : calls) {
    if (const std::optional<Words> best = best_carries(call, preview)) {
      std::optional<std::string>& carry = carries[call.name];
      carry = best->empty() ? std::nullopt : std::optional(std::string(best->front()));
      has_changed = has_changed || carry != call.carry;
    }
  }
  return has_changed;
}

std::vector<std::string> carry_notes(std::span<const RepeatedCall> calls,
                                     const GraphPreview& preview) {
  std::vector<std::string> notes;
  for (const RepeatedCall& call : calls) {
    const std::optional<Words> best = best_carries(call, preview);
    if (best && best->empty()) {
      notes.push_back(
          fmt::format("{}: no tensor can take a repeat's output, so the repeats run independently",
                      call.family));
    } else if (best && best->size() > 1) {
      notes.push_back(
          fmt::format("{}: each repeat's output feeds '{}', the first of {}; set carry to choose",
                      call.family, best->front(), fmt::join(*best, ", ")));
    }
  }
  return notes;
}

std::vector<RepeatOutput> unread_repeat_outputs(std::span<const RepeatedCall> calls,
                                                const GraphPreview& preview) {
  NeededValues needed(preview.graph);
  std::vector<RepeatOutput> added;
  // An added output may need the last repeat of another call, so go on until none is added.
  std::size_t count_before = 0;
  do {
    count_before = added.size();
    for (const RepeatedCall& call : std::views::reverse(calls)) {
      for (const Field& output : call.outputs) {
        add_earlier_outputs(call, output, preview, needed, added);
      }
    }
  } while (added.size() > count_before);
  std::ranges::reverse(added);
  return added;
}

}  // namespace tilesim::input
