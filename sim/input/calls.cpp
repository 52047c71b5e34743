#include "sim/input/calls.hpp"

#include <set>

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "models/ops/keys.hpp"
#include "models/ops/table.hpp"
#include "sim/input/files.hpp"
#include "sim/input/params.hpp"
#include "sim/input/tensors.hpp"
#include "sim/input/yaml.hpp"

namespace tilesim {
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

/// The names of an op's results.
std::vector<std::string> results_of(const Field& op) {
  const std::string& name = op.require("name", "name the op's result, as in name: y").text();
  const OpKind* kind =
      is_op(op, "call") ? nullptr : &op_kind(op.require("op", "say what the op is"));
  if (kind == nullptr || kind->parts == nullptr) {
    return std::vector<std::string>(kind == nullptr ? 1 : kind->result_count, name);
  }
  std::vector<std::string> names;
  for (const OpPart& part : kind->parts(op)) {
    names.push_back(part.name.empty() ? name : name + "." + part.name);
  }
  return names;
}

Location output_location(const Field& place) {
  return place.choice<Location>(
      {{"chip", Location::Chip}, {"host", Location::Host}, {"remote", Location::Remote}});
}

class Expander {
 public:
  explicit Expander(Imports& imports) : m_imports(imports) {}

  Expansion run(const Field& document) && {
    add_body(document, {}, {});
    const std::optional<Field> places = document.find("outputs");
    for (const Field& name : outputs_of(document)) {
      const auto place = places && places->is_map() ? places->find(name.text()) : std::nullopt;
      m_expansion.outputs.push_back({name, place ? output_location(*place) : Location::Chip});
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
    std::set<std::string_view> read;
    for (const Field& op : ops_of(document)) {
      for (const char* key : {"inputs", "scale"}) {
        if (const std::optional<Field> names = op.find(key)) {
          add_texts(names->setting(), read);
        }
      }
    }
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
    return unread;
  }

  std::vector<Field> outputs_of(const Field& document) {
    const std::optional<Field> outputs = document.find("outputs");
    if (!outputs || !outputs->is_map()) {
      return outputs ? outputs->items() : unread_results(document);
    }
    std::vector<Field> names;
    for (const Field& place : outputs->entries()) {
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

  void add_body(const Field& document, const Scope& scope, std::span<const Field> mapped) {
    for (const Field& tensor : document.entries_under("tensors")) {
      if (std::ranges::find(mapped, tensor.key(), &Field::key) == mapped.end()) {
        m_expansion.tensors.push_back({tensor, scope});
        check_count(tensor, std::ssize(m_expansion.tensors), "tensor");
      }
    }
    for (const Field& op : ops_of(document)) {
      check_count(op, ++m_ops, "op");
      if (is_op(op, "call")) {
        add_call(op, scope);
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
      check_workload_keys({document, ""});
      Params({document, ""}, imports ? none : given).substitute(document);
      known = &document;
    }
    return {*known, ""};
  }

  /// A called file's tensor, which stands for one of the caller's.
  static Alias alias_for(const Field& mapping, const Field& document, Scoped target) {
    const std::vector<Field> tensors = document.entries_under("tensors");
    const auto tensor = std::ranges::find(tensors, mapping.key(), &Field::key);
    if (tensor == tensors.end()) {
      Words names;
      std::ranges::transform(tensors, std::back_inserter(names), &Field::key);
      mapping.refuse(fmt::format("{} has no such tensor", *document.origin().file),
                     suggestion(mapping.key(), names) +
                         (is_model(*document.origin().file)
                              ? "; a model's integer inputs are fixed, by run.inputs"
                              : ""));
    }
    check_tensor_keys(*tensor);
    const std::optional<Field> shape = tensor->find("shape");
    const std::optional<Field> type = tensor->find("dtype");
    return {std::move(target), tensor->origin(),
            shape ? std::optional(read_sizes(*shape)) : std::nullopt,
            type ? std::optional(type->element_type()) : std::nullopt};
  }

  void add_call(const Field& listed, const Scope& outer) {
    const std::string& name = listed.require("name", "name the call's result").text();
    const Field call(listed.setting(), "ops." + outer.prefix + name);
    call.allow_only(
        {"name", "op", "inputs", "file", "params", "repeat", "chip", "execution_phase", "stage"});
    if (++m_depth > limits::call_nesting) {
      call.refuse(fmt::format("calls nest past the limit of {} levels", limits::call_nesting),
                  "check that no file calls itself");
    }
    const Field document = called_document(call);
    const std::vector<Field> mapped = call.entries_under("inputs");
    const std::optional<Field> repeat = call.find("repeat");
    const Count repeats = repeat ? repeat->integer(1, limits::ops) : 1;

    Scope scope;
    std::vector<Field> outputs;
    for (Count turn = 0; turn < repeats; ++turn) {
      const Scope previous = std::exchange(
          scope, {fmt::format("{}{}/{}/", outer.prefix, name, turn), outer.family + name + "/*/",
                  read_placement(call, outer.placement)});
      for (const Field& mapping : mapped) {
        const bool is_fed = turn > 0 && &mapping == mapped.data() && !outputs.empty();
        m_expansion.aliases.emplace_back(
            scope.prefix + mapping.key(),
            alias_for(mapping, document,
                      is_fed ? Scoped{outputs.front(), previous} : Scoped{mapping, outer}));
      }
      add_body(document, scope, mapped);
      if (turn == 0) {
        outputs = outputs_of(document);
      }
    }
    if (!outputs.empty()) {
      m_further_outputs[&call.setting()] = {outputs.begin() + 1, outputs.end()};
    }
    add_results(outer.prefix + name, call.origin(), document, outputs, scope);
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
  Expansion m_expansion;
  std::map<const Setting*, const Setting*> m_documents;            ///< By call.
  std::map<const Setting*, std::vector<Field>> m_further_outputs;  ///< The same.
  Count m_ops = 0;
  Count m_depth = 0;
};

}  // namespace

void check_workload_keys(const Field& document) {
  check_version(document);
  document.allow_only({"version", "machine", "params", "tensors", "ops", "outputs", "run"});
}

Expansion expand_calls(const Field& document, Imports& imports) {
  return Expander(imports).run(document);
}

}  // namespace tilesim
