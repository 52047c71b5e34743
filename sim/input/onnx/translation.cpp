#include "sim/input/onnx/translation.hpp"

#include <ranges>

#include <fmt/format.h>

#include "sim/input/onnx/graph_inputs.hpp"
#include "sim/input/onnx/parameters.hpp"
#include "sim/input/onnx/rewriter.hpp"
#include "sim/input/onnx/rules.hpp"

namespace tilesim::input::onnx {
namespace {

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
        m_parameters(parameters_of(model, options.trains)),
        m_origin(Origin::of(path.string())),
        m_writer(m_origin, names_in(model)),
        m_context{m_writer,
                  options.dtype,
                  options.sparse_below,
                  options.sparse_static,
                  options.trains,
                  std::bind_front(&Translator::run_subgraph, this)},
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
    if (options.trains) {
      m_source.emplace_back("train", true);
    }
    for_each_node(model.nodes, [&](const Node& node) { note_reads(node); });
    for (const std::string& output : model.outputs) {
      m_readers.emplace(output, nullptr);
    }
  }

  Translation run() && {
    add_all(m_model.initializers, m_model.nodes);
    rename_fixed_inputs();
    Terms outputs;
    std::ranges::transform(m_model.outputs, std::back_inserter(outputs),
                           std::bind_front(&Translator::output_named, this));
    // A rewrite may leave constants that it made and then found unsuitable.
    std::vector<std::string> clipped = m_writer.clipped();
    rewrite(m_writer, outputs);
    return {m_writer.document(outputs, m_source), m_writer.constants(), std::move(clipped)};
  }

 private:
  /// The values of the graph, or of one run of a subgraph, by name.
  using Scope = std::map<std::string, Term>;

  bool is_in_subgraph() const { return m_scopes.size() > 1; }

  void note_reads(const Node& node) {
    for (const std::string& input : node.inputs) {
      m_readers.emplace(input, &node);
    }
    for (const auto& [name, attribute] : node.attributes) {
      for (std::size_t i = 0; attribute.graph && i < attribute.graph->outputs.size(); ++i) {
        m_readers.emplace(attribute.graph->outputs[i], nullptr);
      }
    }
  }

  void add_all(const std::vector<StoredTensor>& initializers, const std::vector<Node>& nodes) {
    for (const StoredTensor& tensor : initializers) {
      m_writer.name_after(tensor.name);
      define(tensor.name, m_writer.constant(tensor, m_context.running(tensor.type.element)));
    }
    for (const Node& node : nodes) {
      if (!m_folded.contains(&node)) {
        blaming(m_origin, fmt::format("node '{}' ({})", node.name, node.type), [&] { add(node); });
      }
    }
  }

  Terms run_subgraph(const Subgraph& graph, const Terms& inputs) {
    require_valid(inputs.size() == graph.inputs.size(),
                  "its subgraph has the wrong number of inputs");
    m_scopes.emplace_back();
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      define(graph.inputs[i], inputs[i]);
    }
    add_all(graph.initializers, graph.nodes);
    Terms outputs;
    for (const std::string& name : graph.outputs) {
      outputs.push_back(term_named(name));
    }
    m_scopes.pop_back();
    return outputs;
  }

  /// Binds one of the model's names to a term. In a subgraph, which may run many times, the term
  /// keeps its generated name.
  void define(const std::string& name, Term term) {
    require_valid(!name.empty() && m_scopes.back().emplace(name, term).second,
                  fmt::format("the name '{}' is empty or is defined twice", name));
    if (!is_in_subgraph() && !std::exchange(term->is_named, true)) {
      term->name = name;
      note_if_parameter(*term);
    }
  }

  void note_if_parameter(Value& value) const {
    if (!m_parameters.contains(value.name) || !value.constant) {
      return;
    }
    value.constant->is_learnt = true;
    if (m_context.trains) {
      value.initial = std::exchange(value.constant, std::nullopt);
      value.has_one_layer = m_parameters.at(value.name).has_one_layer;
    }
  }

  Term term_named(const std::string& name) const {
    for (const Scope& scope : std::views::reverse(m_scopes)) {
      if (const auto found = scope.find(name); found != scope.end()) {
        return found->second;
      }
    }
    throw InputError(fmt::format("nothing before it defines '{}'", name),
                     "export the model again, with its nodes in order");
  }

  /// Renames the inputs whose values decided a shape or a branch. The workload is right only for
  /// those values, so a `call` must not be able to map them.
  void rename_fixed_inputs() const {
    for (const GraphInput& input : m_model.inputs) {
      if (Term term = term_named(input.name); term->known_values) {
        term->name += "/fixed";
      }
    }
  }

  /// One of the model's outputs. It must be an op's result with the model's name, so an output that
  /// only repeats another value gets a reshape.
  Term output_named(const std::string& name) {
    Term term = term_named(name);
    refuse_if(term->kind == sequence_kind, fmt::format("a sequence as the output '{}'", name));
    if (term->name == name && !term->kind.empty()) {
      return term;
    }
    m_writer.name_after(name);
    Term view = m_scopes.front()[name] =
        m_writer.op_on_tiles("reshape", {term}, {{"shape", term->shape()}});
    if (term->name == name) {
      std::swap(term->name, view->name);
    }
    view->name = name;
    return view;
  }

  bool is_in_main_graph(const Node* node) const {
    const std::vector<Node>& nodes = m_model.nodes;
    return std::less_equal{}(nodes.data(), node) && std::less{}(node, nodes.data() + nodes.size());
  }

  /// The batch normalisation to fold into a convolution, or null. It must be the only reader, and
  /// all other inputs of both must be constants.
  const Node* normalisation_of(const Node& node) const {
    const auto is_constant = [&](const std::string& name) {
      return name.empty() || (m_scopes.front().contains(name) && term_named(name)->constant);
    };
    const auto has_constants = [&](const Node& own) {
      return std::ranges::all_of(own.inputs | std::views::drop(1), is_constant);
    };
    if (node.type != "Conv" || is_in_subgraph() || m_readers.count(node.outputs.front()) != 1) {
      return nullptr;
    }
    const Node* reader = m_readers.find(node.outputs.front())->second;
    if (!is_in_main_graph(reader) || reader->type != "BatchNormalization") {
      return nullptr;
    }
    const bool is_for_inference = reader->outputs.size() == 1 && !is_in_training_mode(*reader);
    return is_for_inference && has_constants(node) && has_constants(*reader) ? reader : nullptr;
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
      refuse_as_invalid("it has no output");
    }
    NodeContext context = context_of(node);
    std::optional<NodeContext> folded;
    if (const Node* normalisation = normalisation_of(node)) {
      m_folded.insert(normalisation);
      context.normalisation = &folded.emplace(context_of(*normalisation, 1));
    }
    const std::vector<std::string>& outputs = folded ? folded->node.outputs : node.outputs;
    m_writer.name_after(outputs.front());
    const Terms results = (*rule_for(node))(context);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const bool is_made = i < results.size() && results[i] != nullptr;
      if (is_made && !outputs[i].empty()) {
        Writer::round_as_model(results[i]);
        define(outputs[i], results[i]);
      }
      refuse_if(!is_made && !outputs[i].empty() && m_readers.contains(outputs[i]),
                fmt::format("its output '{}'", outputs[i]));
    }
  }

  const Model& m_model;
  Parameters m_parameters;
  Origin m_origin;
  Writer m_writer;
  ModelContext m_context;
  Literal::Entries m_source;
  std::vector<Scope> m_scopes{1};  ///< The open scopes, with the innermost last.
  /// The readers of each name. Null is a graph's output.
  std::multimap<std::string, const Node*> m_readers;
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
