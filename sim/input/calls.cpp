#include "sim/input/calls.hpp"

#include <set>

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "sim/input/files.hpp"
#include "sim/input/language_models.hpp"
#include "sim/input/ops/keys.hpp"
#include "sim/input/ops/table.hpp"
#include "sim/input/params.hpp"
#include "sim/input/tensors.hpp"
#include "sim/input/yaml.hpp"

namespace tilesim::input {
namespace {

std::vector<Field> ops_of(const Field& document) {
  const Field ops = document.require("ops", "list what to run under it");
  if (ops.items().empty()) {
    ops.refuse("there is nothing to run", "list one op or more");
  }
  return ops.items();
}

bool is_op(const Field& op, std::string_view kind) {
  const std::optional<Field> field = op.find("op");
  return field && field->text() == kind;
}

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

/// The same, and the names of its updates and its stated outputs.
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

/// The names of an op's results.
std::vector<std::string> results_of(const Field& op) {
  const std::string& name = op.require("name", "name the op's result, as in name: y").text();
  if (is_op(op, "call")) {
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
    ops.emplace(op.require("name", "name the op's result, as in name: y").text(), ops.size());
  }
  std::ranges::sort(outputs, {}, [&](const Field& output) {
    return std::pair(position_of_result(output.key(), ops), output.key());
  });
  return outputs;
}

/// The called file's tensor that a call names, in its `inputs` or its `carry`.
Field called_tensor(const Field& document, const std::string& name, const Field& named_at) {
  const std::vector<Field> tensors = document.entries_under("tensors");
  const auto tensor = std::ranges::find(tensors, name, &Field::key);
  if (tensor == tensors.end()) {
    Words names;
    std::ranges::transform(tensors, std::back_inserter(names), &Field::key);
    named_at.refuse(
        fmt::format("{} has no such tensor", *document.origin().file),
        suggestion(name, names) + (is_model(*document.origin().file)
                                       ? "; a model's integer inputs are fixed, by run.inputs"
                                       : ""));
  }
  return *tensor;
}

std::optional<ElementType> stated_type_of(const Field& tensor) {
  const std::optional<Field> type = tensor.find("dtype");
  return type ? std::optional(type->element_type()) : std::nullopt;
}

/// Makes a called file's tensor stand for another value.
Alias alias_for(const Field& tensor, Scoped target) {
  check_tensor_keys(tensor);
  const std::optional<Field> shape = tensor.find("shape");
  return {std::move(target), tensor.origin(),
          shape ? std::optional(read_sizes(*shape)) : std::nullopt, stated_type_of(tensor)};
}

/// By the name of a called file's tensor: what it stands for in one repeat.
using Bindings = std::map<std::string, Alias>;

class Expander {
 public:
  Expander(Imports& imports, const Carries& carries, const FirstOutputs& firsts)
      : m_imports(imports), m_carries(carries), m_firsts(firsts) {}

  Expansion run(const Field& document) && {
    m_run = document.setting().find("run");
    add_body(document, {}, {});
    const std::optional<Field> places = document.find("outputs");
    for (const Field& name : outputs_of(document)) {
      const auto place = places && places->is_map() ? places->find(name.text()) : std::nullopt;
      m_expansion.outputs.push_back(
          {name, place ? output_location(*place) : compiler::Location::Chip});
    }
    return std::move(m_expansion);
  }

 private:
  Field name_at(const std::string& name, const Field& place) {
    m_expansion.settings.push_back(Setting::scalar(name, place.origin()));
    return {m_expansion.settings.back(), place.path()};
  }

  /// The results that no op of the file reads. Its calls must have been expanded.
  std::vector<Field> unread_results(const Field& document) {
    const std::set<std::string_view> read = names_read_in(document);
    std::vector<Field> unread;
    for (const Field& op : ops_of(document)) {
      std::vector<std::string> names = results_of(op);
      for (const Field& further : m_further_outputs[&op.setting()]) {
        names.push_back(names.front() + "." + further.text());
      }
      for (const std::string& name : names) {
        if (!read.contains(name)) {
          unread.push_back(name_at(name, op));
        }
      }
    }
    // A new value of state is no output, unless a call would otherwise stand for nothing.
    std::vector<Field> others = unread;
    for (const Field& update : document.entries_under("updates")) {
      std::erase_if(others, [&](const Field& name) { return name.text() == update.text(); });
    }
    return others.empty() && m_depth > 0 ? unread : others;
  }

  std::vector<Field> outputs_of(const Field& document) {
    const std::optional<Field> outputs = document.find("outputs");
    if (!outputs || !outputs->is_map()) {
      return outputs ? outputs->items() : unread_results(document);
    }
    std::vector<Field> names;
    for (const Field& place : in_order_of_ops(outputs->entries(), document)) {
      names.push_back(name_at(place.key(), place));
    }
    return names;
  }

  static void check_count(const Field& field, Count count, const char* noun) {
    if (count > limits::ops) {
      field.refuse(fmt::format("with its calls expanded, the workload is past the limit of {}",
                               counted(limits::ops, noun)),
                   "split the workload, or repeat less");
    }
  }

  void add_body(const Field& document, const Scope& scope, const Bindings& bindings) {
    for (const Field& tensor : document.entries_under("tensors")) {
      if (const auto bound = bindings.find(tensor.key()); bound != bindings.end()) {
        m_expansion.aliases.emplace_back(scope.prefix + tensor.key(), bound->second);
      } else {
        m_expansion.tensors.push_back({tensor, scope});
        check_count(tensor, std::ssize(m_expansion.tensors), "tensor");
      }
    }
    for (const Field& update : document.entries_under("updates")) {
      m_expansion.updates.push_back({{name_at(update.key(), update), scope}, {update, scope}});
    }
    for (const Field& op : ops_of(document)) {
      check_count(op, ++m_ops, "op");
      if (is_op(op, "call")) {
        add_call(op, document, scope);
      } else {
        m_expansion.ops.push_back({op, scope});
      }
    }
  }

  /// A call's file, with its params. The repeats of an enclosing call share it.
  Field called_document(const Field& call) {
    const Setting*& known = m_documents[&call.setting()];
    if (known == nullptr) {
      const Field file = call.require("file", "name the workload to run, as in file: layer.yaml");
      const Setting none{Setting::Kind::Map};
      const Setting& given = call.find("params") ? call.find("params")->setting() : none;
      const bool imports = is_model(path_in(file));
      Setting& document = m_expansion.settings.emplace_back(
          imports ? m_imports.document(path_in(file), file.origin(), given)
                  : read_yaml(path_in(file), file.origin()));
      if (is_model_config(document)) {
        document = language_model(document).workload;
      }
      check_workload_keys({document, ""});
      Params({document, ""}, imports ? none : given).substitute(document);
      known = &document;
    }
    return {*known, ""};
  }

  /// The tensors of the called file that are neither weights nor state.
  std::vector<CarryCandidate> carry_candidates(const Field& document, const Bindings& mapped,
                                               const Scope& first_repeat) {
    std::vector<CarryCandidate> candidates;
    for (const Field& tensor : document.entries_under("tensors")) {
      const std::optional<Field> updates = document.find("updates");
      if (!read_flag(tensor, "weight") && !(updates && updates->find(tensor.key()))) {
        candidates.push_back({{name_at(tensor.key(), tensor), first_repeat},
                              mapped.contains(tensor.key()),
                              stated_type_of(tensor)});
      }
    }
    return candidates;
  }

  std::optional<std::string> default_carry(const RepeatedCall& call) const {
    if (const auto chosen = m_carries.find(call.name); chosen != m_carries.end()) {
      return chosen->second;
    }
    const auto mapped = std::ranges::find(call.candidates, true, &CarryCandidate::is_mapped);
    return mapped == call.candidates.end() ? std::nullopt
                                           : std::optional(mapped->name.field.text());
  }

  /// What decides the first of a map of outputs. One that the caller uses as NAME.OUTPUT is not it.
  OutputChoice output_choice(const Field& call, const Field& caller, const Field& document,
                             const RepeatedCall& expanded, const Bindings& mapped) {
    const std::string& name = call.require("name", {}).text();
    const Scope& scope = expanded.repeats.front();
    const std::set<std::string_view> used = names_used_in(caller);
    const std::set<std::string_view> read = names_read_in(document);
    OutputChoice choice{expanded.name, expanded.family, document.require("outputs", {})};
    choice.is_carried = expanded.repeats.size() > 1 && expanded.carry;
    choice.is_read = used.contains(name) || m_depth > 1;
    for (const Field& output : expanded.outputs) {
      if (!used.contains(name + "." + output.text())) {
        choice.candidates.push_back({{output, scope}, !read.contains(output.text())});
      }
    }
    if (expanded.states_carry) {
      choice.mapped_inputs.push_back({call.require("carry", {}), scope});
      return choice;
    }
    for (const CarryCandidate& input : carry_candidates(document, mapped, scope)) {
      (input.is_mapped ? choice.mapped_inputs : choice.other_inputs).push_back(input.name);
    }
    return choice;
  }

  /// Moves the chosen output to the front, and records a choice that the shapes must confirm.
  void put_first(OutputChoice choice, std::vector<Field>& outputs) {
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

  /// Adds the called file's body once for each repeat.
  void add_repeats(const Field& call, const Field& caller, const Field& document,
                   const Scope& outer, RepeatedCall& expanded) {
    const std::optional<Field> repeat = call.find("repeat");
    const Count repeats = repeat ? repeat->integer(1, limits::ops) : 1;
    for (Count turn = 0; turn < repeats; ++turn) {
      expanded.repeats.push_back({fmt::format("{}/{}/", expanded.name, turn),
                                  expanded.family + "/*/", read_placement(call, outer.placement)});
    }
    Bindings bindings;
    for (const Field& mapping : call.entries_under("inputs")) {
      bindings.emplace(mapping.key(), alias_for(called_tensor(document, mapping.key(), mapping),
                                                {mapping, outer}));
    }
    if (const std::optional<Field> carry = call.find("carry")) {
      expanded.carry = called_tensor(document, carry->text(), *carry).key();
      expanded.states_carry = true;
    } else if (repeats > 1) {
      expanded.candidates = carry_candidates(document, bindings, expanded.repeats.front());
      expanded.carry = default_carry(expanded);
    }
    add_body(document, expanded.repeats.front(), bindings);
    expanded.outputs = outputs_of(document);
    if (const std::optional<Field> outputs = document.find("outputs");
        outputs && outputs->is_map()) {
      put_first(output_choice(call, caller, document, expanded, bindings), expanded.outputs);
    }
    for (Count turn = 1; turn < repeats; ++turn) {
      if (expanded.carry && !expanded.outputs.empty()) {
        const Scoped previous_output{expanded.outputs.front(), expanded.repeats[turn - 1]};
        bindings.insert_or_assign(
            *expanded.carry,
            alias_for(called_tensor(document, *expanded.carry, call), previous_output));
      }
      add_body(document, expanded.repeats[turn], bindings);
    }
  }

  void note_idle_settings(const RepeatedCall& call, const Field& document) {
    const auto note = [&](const std::string& text) {
      m_expansion.notes.push_back(fmt::format("{}: {}", call.family, text));
    };
    if (call.states_carry && (call.repeats.size() == 1 || call.outputs.empty())) {
      note("carry feeds nothing: it needs an output, and a repeat above 1");
    }
    for (const Field& setting : document.entries_under("run")) {
      const Setting* ours = m_run == nullptr ? nullptr : m_run->find(setting.key());
      if (ours == nullptr) {
        note(fmt::format("the called file's run.{} does not apply; set it in this workload",
                         setting.key()));
      }
    }
    const auto leaves_chip = [](const Field& place) {
      return output_location(place) != compiler::Location::Chip;
    };
    const std::optional<Field> places = document.find("outputs");
    if (places && places->is_map() && std::ranges::any_of(places->entries(), leaves_chip)) {
      note("the called file's outputs stay on the chip, unless this workload's outputs move them");
    }
  }

  void add_call(const Field& listed, const Field& caller, const Scope& outer) {
    const std::string& name = listed.require("name", "name the call's result").text();
    const Field call(listed.setting(), "ops." + outer.prefix + name);
    call.allow_only({"name", "op", "inputs", "file", "params", "repeat", "carry", "chip",
                     "execution_phase", "stage"});
    if (++m_depth > limits::call_nesting) {
      call.refuse(fmt::format("calls nest past the limit of {} levels", limits::call_nesting),
                  "check that no file calls itself");
    }
    const Field document = called_document(call);
    RepeatedCall expanded{outer.prefix + name, outer.family + name};
    add_repeats(call, caller, document, outer, expanded);
    note_idle_settings(expanded, document);
    const std::vector<Field>& outputs = expanded.outputs;
    if (!outputs.empty()) {
      m_further_outputs[&call.setting()] = {outputs.begin() + 1, outputs.end()};
    }
    add_results(expanded.name, call.origin(), document, outputs, expanded.repeats.back());
    if (expanded.repeats.size() > 1) {
      m_expansion.repeated_calls.push_back(std::move(expanded));
    }
    --m_depth;
  }

  /// NAME is the last repeat's first output, and NAME.OTHER each further one. A file with no
  /// outputs lends the name to its last op.
  void add_results(const std::string& name, const Origin& origin, const Field& document,
                   std::span<const Field> outputs, const Scope& scope) {
    const Field first =
        outputs.empty() ? ops_of(document).back().require("name", "name the op") : outputs.front();
    m_expansion.aliases.push_back({name, {{first, scope}, origin}});
    for (std::size_t i = 1; i < outputs.size(); ++i) {
      m_expansion.aliases.push_back(
          {name + "." + outputs[i].text(), {{outputs[i], scope}, origin}});
    }
  }

  Imports& m_imports;
  const Carries& m_carries;
  const FirstOutputs& m_firsts;
  const Setting* m_run = nullptr;  ///< The `run` keys of the outermost file, if it has any.
  Expansion m_expansion;
  std::map<const Setting*, const Setting*> m_documents;            ///< By call.
  std::map<const Setting*, std::vector<Field>> m_further_outputs;  ///< The same.
  Count m_ops = 0;
  Count m_depth = 0;
};

}  // namespace

void check_workload_keys(const Field& document) {
  check_version(document);
  document.allow_only(
      {"version", "machine", "params", "tensors", "ops", "outputs", "updates", "run"});
}

Expansion expand_calls(const Field& document, Imports& imports, const Carries& carries,
                       const FirstOutputs& firsts) {
  return Expander(imports, carries, firsts).run(document);
}

}  // namespace tilesim::input
