#include "sim/input/onnx/translation.hpp"

#include <ranges>

#include <fmt/format.h>

#include "sim/input/onnx/graph_inputs.hpp"
#include "sim/input/onnx/rewriter.hpp"

namespace tilesim::input::onnx {
namespace {

const Rules& all_rules() {
  static const Rules rules = [] {
    Rules all = arithmetic_rules();
    all.merge(layer_rules());
    all.merge(shape_rules());
    return all;
  }();
  return rules;
}

/// Empty if the node is supported.
std::string unsupported_part(const Node& node) {
  // These mean the same in every domain that has them.
  const bool is_known = node.domain.empty() || node.type == "Silu" || node.type == "Gelu";
  if (!is_known || !all_rules().contains(node.type)) {
    return node.domain.empty() ? node.type : node.domain + "." + node.type;
  }
  const auto kernel = node.attributes.find("kernel_shape");
  if (kernel != node.attributes.end() && kernel->second.integers.size() > 2) {
    return node.type + " on over two spatial axes";
  }
  const bool has_more_outputs = node.outputs.size() > 1 && !node.outputs[1].empty();
  return has_more_outputs && (node.type == "MaxPool" || node.type == "BatchNormalization")
             ? node.type + " with further outputs"
             : "";
}

void check_support(const Model& model) {
  constexpr Count oldest_opset = 7;
  constexpr std::size_t most_named = 20;
  std::map<std::string, std::vector<std::string>> nodes;
  for (const Node& node : model.nodes) {
    nodes[node.type.empty() ? "a nameless one" : unsupported_part(node)].push_back(node.name);
  }
  nodes.erase("");
  std::vector<std::string> lines;
  for (const auto& [type, names] : nodes) {
    const std::span<const std::string> named =
        std::span(names).first(std::min(names.size(), most_named));
    lines.push_back(fmt::format(
        "{} at '{}'{}", type, fmt::join(named, "', '"),
        names.size() > most_named ? fmt::format(" and {} more", names.size() - most_named) : ""));
  }
  if (!lines.empty()) {
    throw InputError(fmt::format("these operators are not supported: {}", fmt::join(lines, "; ")),
                     "export the model without them; docs/models.md lists those that are");
  }
  if (model.opset > 0 && model.opset < oldest_opset) {
    throw InputError(fmt::format("opset {} is too old", model.opset),
                     fmt::format("export it with {} or later", oldest_opset));
  }
}

std::set<std::string> names_in(const Model& model) {
  std::set<std::string> names;
  std::ranges::transform(model.inputs, std::inserter(names, names.end()), &GraphInput::name);
  std::ranges::transform(model.initializers, std::inserter(names, names.end()),
                         &StoredTensor::name);
  for (const Node& node : model.nodes) {
    names.insert(node.outputs.begin(), node.outputs.end());
  }
  return names;
}

class Translator {
 public:
  Translator(const Model& model, const std::filesystem::path& path, const Options& options)
      : m_model(model),
        m_origin(Origin::of(path.string())),
        m_writer(m_origin, names_in(model)),
        m_context{m_writer, options.dtype, options.sparse_below, options.sparse_static},
        m_source{{"file", std::filesystem::absolute(path).lexically_normal().string()}} {
    const BoundInputs bound = bind_inputs(model, options, m_context);
    for (std::size_t i = 0; i < bound.terms.size(); ++i) {
      define(model.inputs[i].name, bound.terms[i]);
    }
    if (!options.params.entries().empty()) {
      m_source.emplace_back("params", Literal(options.params.setting()));
    }
    if (!bound.files.empty()) {
      m_source.emplace_back("inputs", bound.files);
    }
    for (const Node& node : model.nodes) {
      for (const std::string& input : node.inputs) {
        m_readers.emplace(input, &node);
      }
    }
    for (const std::string& output : model.outputs) {
      m_readers.emplace(output, nullptr);
    }
  }

  Translation run() && {
    for (const StoredTensor& tensor : m_model.initializers) {
      m_writer.name_after(tensor.name);
      define(tensor.name, m_writer.constant(tensor, m_context.running(tensor.type.element)));
    }
    for (const Node& node : m_model.nodes) {
      if (!m_folded.contains(&node)) {
        blaming(m_origin, fmt::format("node '{}' ({})", node.name, node.type), [&] { add(node); });
      }
    }
    Terms outputs;
    std::ranges::transform(m_model.outputs, std::back_inserter(outputs),
                           std::bind_front(&Translator::output_named, this));
    // A rewrite may leave constants that it made and then found unsuitable.
    std::vector<std::string> clipped = m_writer.clipped();
    rewrite(m_writer, outputs);
    return {m_writer.document(outputs, m_source), m_writer.constants(), std::move(clipped)};
  }

 private:
  void define(const std::string& name, Term term) {
    if (name.empty() || !m_terms.emplace(name, term).second) {
      throw InputError(fmt::format("the name '{}' is empty or is defined twice", name),
                       "export the model again");
    }
    if (!std::exchange(term->is_named, true)) {
      term->name = name;
    }
  }

  Term term_named(const std::string& name) const {
    if (!m_terms.contains(name)) {
      throw InputError(fmt::format("nothing before it defines '{}'", name),
                       "export the model again, with its nodes in order");
    }
    return m_terms.at(name);
  }

  /// An output is an op's result, and has the model's name even if it only repeats another value.
  Term output_named(const std::string& name) {
    Term term = term_named(name);
    if (term->name == name && !term->kind.empty()) {
      return term;
    }
    m_writer.name_after(name);
    Term view = m_terms[name] = m_writer.op_on_tiles("reshape", {term}, {{"shape", term->shape()}});
    if (term->name == name) {
      std::swap(term->name, view->name);
    }
    view->name = name;
    return view;
  }

  /// The batch normalisation that alone reads a convolution, if both have constants for the rest.
  const Node* normalisation_of(const Node& node) const {
    const auto is_constant = [&](const std::string& name) {
      return name.empty() || (m_terms.contains(name) && m_terms.at(name)->constant);
    };
    const auto has_constants = [&](const Node& own) {
      return std::ranges::all_of(own.inputs | std::views::drop(1), is_constant);
    };
    if (node.type != "Conv" || m_readers.count(node.outputs.front()) != 1) {
      return nullptr;
    }
    const Node* reader = m_readers.find(node.outputs.front())->second;
    return reader != nullptr && reader->type == "BatchNormalization" &&
                   reader->outputs.size() == 1 && has_constants(node) && has_constants(*reader)
               ? reader
               : nullptr;
  }

  NodeContext context_of(const Node& node, std::size_t skipped = 0) const {
    Terms inputs(skipped);
    for (const std::string& name : node.inputs | std::views::drop(skipped)) {
      inputs.push_back(name.empty() ? nullptr : term_named(name));
    }
    return {m_context, node, inputs};
  }

  void add(const Node& node) {
    if (node.outputs.empty()) {
      throw InputError("it has no output", "export the model again");
    }
    NodeContext context = context_of(node);
    std::optional<NodeContext> folded;
    if (const Node* normalisation = normalisation_of(node)) {
      m_folded.insert(normalisation);
      context.normalisation = &folded.emplace(context_of(*normalisation, 1));
    }
    const std::vector<std::string>& outputs = folded ? folded->node.outputs : node.outputs;
    m_writer.name_after(outputs.front());
    const Terms results = all_rules().at(node.type)(context);
    for (std::size_t i = 0; i < std::min(outputs.size(), results.size()); ++i) {
      if (!outputs[i].empty()) {
        Writer::round_as_model(results[i]);
        define(outputs[i], results[i]);
      }
    }
  }

  const Model& m_model;
  Origin m_origin;
  Writer m_writer;
  ModelContext m_context;
  Literal::Entries m_source;
  std::map<std::string, Term> m_terms;
  std::multimap<std::string, const Node*> m_readers;  ///< Null for an output of the graph.
  std::set<const Node*> m_folded;
};

}  // namespace

Translation translate(const std::filesystem::path& path, const Origin& named_at,
                      const Options& options) {
  try {
    const Model model = read_model(path, named_at);
    check_support(model);
    return Translator(model, path, options).run();
  } catch (const InputError& error) {
    throw error.at(Origin::of(path.string()));
  }
}

}  // namespace tilesim::input::onnx
