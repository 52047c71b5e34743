#include "sim/input/calls/calls.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "sim/input/calls/call_outputs.hpp"
#include "sim/input/formats/files.hpp"
#include "sim/input/formats/yaml.hpp"
#include "sim/input/language_models.hpp"
#include "sim/input/ops/keys.hpp"
#include "sim/input/params.hpp"
#include "sim/input/tensors.hpp"

namespace tilesim::input {
namespace {

/// The called file's tensor that a call names, in its `inputs` or its `carry`.
Field called_tensor(const Field& document, const std::string& name, const Field& named_at) {
  const std::vector<Field> tensors = document.entries_under("tensors");
  const auto tensor = std::ranges::find(tensors, name, &Field::key);
  if (tensor == tensors.end()) {
    Words names;
    std::ranges::transform(tensors, std::back_inserter(names), &Field::key);
    const std::string& file = *document.origin().file;
    const char* hint = is_model(file) ? "; a model's integer inputs are fixed, by run.inputs" : "";
    named_at.refuse(fmt::format("{} has no such tensor", file), suggestion(name, names) + hint);
  }
  return *tensor;
}

/// Makes a called file's tensor stand for another value.
Alias alias_for(const Field& tensor, Scoped target) {
  check_tensor_keys(tensor);
  const std::optional<Field> shape = tensor.find("shape");
  return {std::move(target), tensor.origin(),
          shape ? std::optional(read_sizes(*shape)) : std::nullopt, read_type(tensor, "dtype")};
}

/// The value that each tensor of a called file stands for in one repeat, by the tensor's name.
using Bindings = std::map<std::string, Alias>;

/// The scope of each repeat of a call that lies in the scope `outer`.
std::vector<Scope> scopes_of_repeats(const Field& call, const RepeatedCall& expanded,
                                     const Scope& outer) {
  const std::optional<Field> repeat = call.find("repeat");
  const Count repeats = repeat ? repeat->integer(1, limits::ops) : 1;
  const compiler::Placement placement = read_placement(call, outer.placement);
  const bool is_innermost_repeat = repeats > 1 || outer.call_repeat.empty();
  std::vector<Scope> scopes;
  for (Count turn = 0; turn < repeats; ++turn) {
    const std::string prefix = fmt::format("{}/{}/", expanded.name, turn);
    scopes.push_back({prefix, expanded.family + "/*/", placement,
                      is_innermost_repeat ? prefix : outer.call_repeat});
  }
  return scopes;
}

class Expander {
 public:
  Expander(Imports& imports, const Carries& carries, const FirstOutputs& firsts)
      : m_imports(imports), m_carries(carries), m_outputs(m_expansion, firsts) {}

  Expansion run(const Field& document) && {
    m_run = document.setting().find("run");
    add_body(document, {}, {});
    m_expansion.outputs = m_outputs.of_workload(document);
    return std::move(m_expansion);
  }

 private:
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
      m_expansion.updates.push_back(
          {{m_expansion.name_at(update.key(), update), scope}, {update, scope}});
    }
    for (const Field& op : ops_of(document)) {
      check_count(op, ++m_ops, "op");
      if (is_call(op)) {
        add_call(op, document, scope);
      } else {
        m_expansion.ops.push_back({op, scope});
      }
    }
  }

  /// Reads a call's file and substitutes its params. The repeats of an enclosing call share the
  /// result.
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
        if (m_imports.trains()) {
          refuse_to_train(document);
        }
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
        candidates.push_back({{m_expansion.name_at(tensor.key(), tensor), first_repeat},
                              mapped.contains(tensor.key()),
                              read_type(tensor, "dtype")});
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

  /// Adds the called file's body once for each repeat.
  void add_repeats(const Field& call, const Field& caller, const Field& document,
                   const Scope& outer, RepeatedCall& expanded) {
    expanded.repeats = scopes_of_repeats(call, expanded, outer);
    const Count repeats = std::ssize(expanded.repeats);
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
    const CallSite site{call, caller, document,
                        carry_candidates(document, bindings, expanded.repeats.front()),
                        m_depth > 1};
    expanded.outputs = m_outputs.of_call(site, expanded);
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

  void note_ignored_settings(const RepeatedCall& call, bool states_repeat, const Field& document) {
    const auto note = [&](const std::string& text) {
      m_expansion.notes.push_back(fmt::format("{}: {}", call.family, text));
    };
    // A stated repeat of 1 is no mistake: it may be a param, such as a model's number of layers.
    if (call.states_carry && (!states_repeat || call.outputs.empty())) {
      note("carry feeds nothing: it needs an output, and a repeat");
    }
    for (const Field& setting : document.entries_under("run")) {
      const Setting* ours = m_run == nullptr ? nullptr : m_run->find(setting.key());
      if (ours == nullptr) {
        note(fmt::format("the called file's run.{} does not apply; set it in this workload",
                         setting.key()));
      }
    }
    if (has_outputs_off_chip(document)) {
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
    note_ignored_settings(expanded, call.find("repeat").has_value(), document);
    add_results(expanded.name, call.origin(), document, expanded.outputs, expanded.repeats.back());
    if (expanded.repeats.size() > 1) {
      m_expansion.repeated_calls.push_back(std::move(expanded));
    }
    --m_depth;
  }

  /// Defines the names of a call's results. NAME is the last repeat's first output, and NAME.OTHER
  /// is each further one. If the file has no outputs, NAME is its last op.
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
  const Setting* m_run = nullptr;  ///< The `run` keys of the outermost file, if it has any.
  Expansion m_expansion;
  OutputLister m_outputs;
  std::map<const Setting*, const Setting*> m_documents;  ///< The document that each call has read.
  Count m_ops = 0;
  Count m_depth = 0;
};

}  // namespace

Field Expansion::name_at(const std::string& name, const Field& place) {
  settings.push_back(Setting::scalar(name, place.origin()));
  return {settings.back(), place.path()};
}

std::vector<Field> ops_of(const Field& document) {
  const Field ops = document.require("ops", "list what to run under it");
  if (ops.items().empty()) {
    ops.refuse("there is nothing to run", "list one op or more");
  }
  return ops.items();
}

bool is_call(const Field& op) {
  const std::optional<Field> kind = op.find("op");
  return kind && kind->text() == "call";
}

void check_workload_keys(const Field& document) {
  check_version(document);
  document.allow_only(
      {"version", "machine", "params", "tensors", "ops", "outputs", "updates", "run", "train"});
}

Expansion expand_calls(const Field& document, Imports& imports, const Carries& carries,
                       const FirstOutputs& firsts) {
  return Expander(imports, carries, firsts).run(document);
}

}  // namespace tilesim::input
