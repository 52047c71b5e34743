#include "sim/input/calls/first_outputs.hpp"

#include <fmt/format.h>

namespace tilesim::input {
namespace {

using Candidates = std::vector<OutputCandidate>;

Candidates with_shape_of(std::span<const Scoped> inputs, Candidates outputs,
                         const GraphPreview& preview) {
  std::erase_if(outputs, [&](const OutputCandidate& output) {
    const Shape shape = preview.type_of(output.name).value().shape;
    return std::ranges::none_of(inputs, [&](const Scoped& input) {
      const std::optional<TensorType> type = preview.type_of(input);
      return type && type->shape == shape;
    });
  });
  return outputs;
}

/// The best candidates for a call's first output. Those whose shape could feed another repeat are
/// preferred, and among them those that no op reads. Empty if the shapes are not known.
Words best_outputs(const OutputChoice& call, const GraphPreview& preview) {
  const auto is_typed = [&](const OutputCandidate& output) {
    return preview.names.has_value(output.name) && preview.type_of(output.name);
  };
  if (!std::ranges::all_of(call.candidates, is_typed)) {
    return {};
  }
  Candidates best = with_shape_of(call.mapped_inputs, call.candidates, preview);
  if (best.empty()) {
    best = with_shape_of(call.other_inputs, call.candidates, preview);
  }
  if (best.empty()) {
    best = call.candidates;
  }
  if (std::ranges::any_of(best, &OutputCandidate::is_unread)) {
    std::erase_if(best, [](const OutputCandidate& output) { return !output.is_unread; });
  } else if (!call.is_carried) {
    // The shapes favour one output and the graph another. Without a carry, neither rule wins.
    std::ranges::copy_if(call.candidates, std::back_inserter(best), &OutputCandidate::is_unread);
  }
  Words names;
  for (const OutputCandidate& output : best) {
    names.push_back(output.name.field.text());
  }
  return names;
}

}  // namespace

bool choose_first_outputs(std::span<const OutputChoice> calls, const GraphPreview& preview,
                          FirstOutputs& firsts) {
  bool has_changed = false;
  for (const OutputChoice& call : calls) {
    if (const Words best = best_outputs(call, preview); !best.empty()) {
      firsts[call.name] = best.front();
      has_changed = has_changed || best.front() != call.chosen;
    }
  }
  return has_changed;
}

std::vector<std::string> first_output_notes(std::span<const OutputChoice> calls,
                                            const GraphPreview& preview) {
  std::vector<std::string> notes;
  for (const OutputChoice& call : calls) {
    const Words best = best_outputs(call, preview);
    if (best.size() > 1 && (call.is_carried || call.is_read)) {
      call.outputs.refuse(
          fmt::format("the call '{}' could stand for '{}', since a map has no order", call.family,
                      fmt::join(best, "' or '")),
          fmt::format("write a list that starts with the one that you mean, as in outputs: [{}]",
                      fmt::join(best, ", ")));
    }
    notes.push_back(fmt::format(
        "{}: the call stands for its output '{}'; make the called file's outputs a list to choose",
        call.family, call.chosen));
  }
  return notes;
}

}  // namespace tilesim::input
