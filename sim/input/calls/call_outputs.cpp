#include "sim/input/calls/call_outputs.hpp"

#include <algorithm>
#include <set>

#include "sim/input/ops/table.hpp"

namespace tilesim::input {
namespace {

void add_texts(const Setting& setting, std::set<std::string_view>& texts) {
  texts.insert(setting.text);
  for (const Setting& child : setting.children) {
    add_texts(child, texts);
  }
}

/// The names that a file's ops read.
std::set<std::string_view> names_read_in(const Field& document) {
  std::set<std::string_view> read;
  for (const Field& op : ops_of(document)) {
    for (const char* key : {"inputs", "scale"}) {
      if (const std::optional<Field> names = op.find(key)) {
        add_texts(names->setting(), read);
      }
    }
  }
  return read;
}

/// The names that a file's ops read, that its updates assign, or that it lists as outputs.
std::set<std::string_view> names_used_in(const Field& document) {
  std::set<std::string_view> used = names_read_in(document);
  for (const Field& update : document.entries_under("updates")) {
    used.insert(update.text());
  }
  if (const std::optional<Field> outputs = document.find("outputs")) {
    for (const Field& output : outputs->is_map() ? outputs->entries() : outputs->items()) {
      used.insert(outputs->is_map() ? output.key() : output.text());
    }
  }
  return used;
}

const std::string& name_of_op(const Field& op) {
  return op.require("name", "name the op's result, as in name: y").text();
}

/// The names of an op's results.
std::vector<std::string> results_of(const Field& op) {
  const std::string& name = name_of_op(op);
  if (is_call(op)) {
    return {name};
  }
  const OpKind& kind = op_kind(op.require("op", "say what the op is"));
  std::vector<std::string> names;
  for (const OpPart& part : kind.parts != nullptr ? kind.parts(op) : std::vector<OpPart>(1)) {
    for (const std::string_view suffix : kind.results) {
      names.push_back(qualified_name(qualified_name(name, part.name), suffix));
    }
  }
  return names;
}

compiler::Location output_location(const Field& place) {
  return place.choice<compiler::Location>({{"chip", compiler::Location::Chip},
                                           {"host", compiler::Location::Host},
                                           {"remote", compiler::Location::Remote}});
}

/// The place in the file's list of the op that gives a result, or the list's end for a tensor.
std::size_t position_of_result(std::string name, const std::map<std::string, std::size_t>& ops) {
  // NAME.PART and NAME/0/INNER are results of the op NAME.
  while (!ops.contains(name) && name.find_last_of("./") != std::string::npos) {
    name.erase(name.find_last_of("./"));
  }
  return ops.contains(name) ? ops.at(name) : ops.size();
}

/// The entries of a map of outputs, in the order of the ops that give them.
std::vector<Field> in_order_of_ops(std::vector<Field> outputs, const Field& document) {
  std::map<std::string, std::size_t> ops;
  for (const Field& op : ops_of(document)) {
    ops.emplace(name_of_op(op), ops.size());
  }
  std::ranges::sort(outputs, {}, [&](const Field& output) {
    return std::pair(position_of_result(output.key(), ops), output.key());
  });
  return outputs;
}

/// The candidates for a call's first output, when the called file's outputs are an unordered map.
/// An output that the caller reads as NAME.OUTPUT is not a candidate.
OutputChoice output_choice(const CallSite& site, const RepeatedCall& expanded,
                           std::span<const Field> outputs) {
  const std::string& name = site.call.require("name", {}).text();
  const Scope& scope = expanded.repeats.front();
  const std::set<std::string_view> used = names_used_in(site.caller);
  const std::set<std::string_view> read = names_read_in(site.document);
  OutputChoice choice{expanded.name, expanded.family, site.document.require("outputs", {})};
  choice.is_carried = expanded.repeats.size() > 1 && expanded.carry;
  choice.is_read = used.contains(name) || site.is_nested;
  for (const Field& output : outputs) {
    if (!used.contains(name + "." + output.text())) {
      choice.candidates.push_back({{output, scope}, !read.contains(output.text())});
    }
  }
  if (expanded.states_carry) {
    choice.mapped_inputs.push_back({site.call.require("carry", {}), scope});
    return choice;
  }
  for (const CarryCandidate& input : site.inputs) {
    (input.is_mapped ? choice.mapped_inputs : choice.other_inputs).push_back(input.name);
  }
  return choice;
}

/// A file's `outputs`, if they are a map from names to places.
std::optional<Field> output_places(const Field& document) {
  const std::optional<Field> outputs = document.find("outputs");
  return outputs && outputs->is_map() ? outputs : std::nullopt;
}

}  // namespace

std::vector<DeclaredOutput> OutputLister::of_workload(const Field& document) {
  const std::optional<Field> places = output_places(document);
  std::vector<DeclaredOutput> outputs;
  for (const Field& name : outputs_of(document, false)) {
    const std::optional<Field> place = places ? places->find(name.text()) : std::nullopt;
    outputs.push_back({name, place ? output_location(*place) : compiler::Location::Chip});
  }
  return outputs;
}

std::vector<Field> OutputLister::of_call(const CallSite& site, const RepeatedCall& expanded) {
  std::vector<Field> outputs = outputs_of(site.document, true);
  if (output_places(site.document)) {
    put_first(output_choice(site, expanded, outputs), outputs);
  }
  if (!outputs.empty()) {
    m_further_outputs[&site.call.setting()] = {outputs.begin() + 1, outputs.end()};
  }
  return outputs;
}

/// The results that no op of the file reads.
std::vector<Field> OutputLister::unread_results(const Field& document, bool is_called) {
  const std::set<std::string_view> read = names_read_in(document);
  std::vector<Field> unread;
  for (const Field& op : ops_of(document)) {
    std::vector<std::string> names = results_of(op);
    for (const Field& further : m_further_outputs[&op.setting()]) {
      names.push_back(names.front() + "." + further.text());
    }
    for (const std::string& name : names) {
      if (!read.contains(name)) {
        unread.push_back(m_expansion.name_at(name, op));
      }
    }
  }
  // A result that only updates state is not an output, unless the call would then have none.
  std::vector<Field> others = unread;
  for (const Field& update : document.entries_under("updates")) {
    std::erase_if(others, [&](const Field& name) { return name.text() == update.text(); });
  }
  return others.empty() && is_called ? unread : others;
}

std::vector<Field> OutputLister::outputs_of(const Field& document, bool is_called) {
  const std::optional<Field> outputs = document.find("outputs");
  if (!outputs) {
    return unread_results(document, is_called);
  }
  if (!outputs->is_map()) {
    return outputs->items();
  }
  std::vector<Field> names;
  for (const Field& place : in_order_of_ops(outputs->entries(), document)) {
    names.push_back(m_expansion.name_at(place.key(), place));
  }
  return names;
}

/// Moves the chosen output to the front, and records a choice that the shapes must confirm.
void OutputLister::put_first(OutputChoice choice, std::vector<Field>& outputs) {
  if (choice.candidates.empty()) {
    return;
  }
  const auto known = m_firsts.find(choice.name);
  choice.chosen =
      known != m_firsts.end() ? known->second : choice.candidates.front().name.field.text();
  const auto first = std::ranges::find(outputs, choice.chosen, &Field::text);
  std::rotate(outputs.begin(), first, first + 1);
  if (choice.candidates.size() > 1) {
    m_expansion.output_choices.push_back(std::move(choice));
  }
}

bool has_outputs_off_chip(const Field& document) {
  const std::optional<Field> places = output_places(document);
  return places && std::ranges::any_of(places->entries(), [](const Field& place) {
           return output_location(place) != compiler::Location::Chip;
         });
}

}  // namespace tilesim::input
