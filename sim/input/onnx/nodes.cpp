#include "sim/input/onnx/nodes.hpp"

#include <utility>

#include <fmt/core.h>
#include <google/protobuf/unknown_field_set.h>

#include "models/core/limits.hpp"
#include "models/core/wording.hpp"

namespace tilesim::input::onnx {
namespace {

// The numbers of fields that are newer than the ONNX library that tilesim is built with.
constexpr int function_defaults_field = 11;
constexpr int function_overload_field = 13;
constexpr int node_overload_field = 8;

template <class Proto>
std::vector<std::string> newer_field(const Proto& message, int number) {
  std::vector<std::string> entries;
  for (int i = 0; i < message.unknown_fields().field_count(); ++i) {
    const google::protobuf::UnknownField& field = message.unknown_fields().field(i);
    if (field.number() == number &&
        field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED) {
      entries.push_back(field.length_delimited());
    }
  }
  return entries;
}

/// A domain's name. The standard domain has two, and both give an empty string.
std::string plain_domain(const std::string& domain) {
  return domain == "ai.onnx" ? "" : domain;
}

/// What the names in a function's body stand for in one call of it.
struct CallScope {
  std::string prefix{};  ///< The prefix of its inner values. Empty in the main graph.
  std::map<std::string, std::string> arguments{};
  Attributes attributes{};
  Count opset = 0;
  Count depth = 0;

  std::string resolved(const std::string& name) const {
    if (name.empty()) {
      return name;
    }
    return arguments.contains(name) ? arguments.at(name) : prefix + name;
  }
};

class NodeReader {
 public:
  NodeReader(std::shared_ptr<const ::onnx::ModelProto> model, std::filesystem::path file)
      : m_model(std::move(model)), m_file(std::move(file)) {
    for (const ::onnx::FunctionProto& function : m_model->functions()) {
      m_functions.emplace(FunctionKey{plain_domain(function.domain()), function.name(),
                                      newer_field(function, function_overload_field)},
                          &function);
    }
  }

  std::vector<Node> run() && {
    const CallScope graph{.opset = standard_opset(m_model->opset_import(), 0)};
    for (const ::onnx::NodeProto& node : m_model->graph().node()) {
      add(node, graph);
    }
    return std::move(m_nodes);
  }

 private:
  /// A domain, a name, and an overload if there is one.
  using FunctionKey = std::tuple<std::string, std::string, std::vector<std::string>>;

  Attribute attribute_of(const std::shared_ptr<const ::onnx::AttributeProto>& given) const {
    Attribute attribute{{given->ints().begin(), given->ints().end()},
                        {given->floats().begin(), given->floats().end()},
                        given->s(),
                        {},
                        {given->strings().begin(), given->strings().end()}};
    // Writers leave out a value of 0.
    if (given->has_i() || given->type() == ::onnx::AttributeProto::INT) {
      attribute.integers = {given->i()};
    }
    if (given->has_f() || given->type() == ::onnx::AttributeProto::FLOAT) {
      attribute.reals = {given->f()};
    }
    if (given->has_t()) {
      attribute.tensor = stored_tensor({given, &given->t()}, m_file);
    } else if (given->has_sparse_tensor()) {
      attribute.tensor = stored_sparse_tensor({given, &given->sparse_tensor()}, m_file);
    }
    return attribute;
  }

  Subgraph subgraph_of(const ::onnx::GraphProto& message, const CallScope& scope) {
    if (++m_nesting > limits::call_nesting) {
      throw InputError(fmt::format("its subgraphs lie over {} deep", limits::call_nesting),
                       "export the model with fewer branches and loops");
    }
    Subgraph graph;
    for (const auto& input : message.input()) {
      graph.inputs.push_back(scope.resolved(input.name()));
    }
    for (const auto& tensor : message.initializer()) {
      graph.initializers.push_back(stored_tensor({m_model, &tensor}, m_file));
      graph.initializers.back().name = scope.resolved(tensor.name());
    }
    std::vector<Node> outer_nodes = std::exchange(m_nodes, {});
    for (const ::onnx::NodeProto& node : message.node()) {
      add(node, scope);
    }
    graph.nodes = std::exchange(m_nodes, std::move(outer_nodes));
    for (const auto& output : message.output()) {
      graph.outputs.push_back(scope.resolved(output.name()));
    }
    --m_nesting;
    return graph;
  }

  Node node_of(const ::onnx::NodeProto& message, const CallScope& scope) {
    Node node{{}, message.op_type(), plain_domain(message.domain()), {}, {}, {}, scope.opset};
    for (const std::string& name : message.input()) {
      node.inputs.push_back(scope.resolved(name));
    }
    for (const std::string& name : message.output()) {
      node.outputs.push_back(scope.resolved(name));
    }
    const bool is_nameless = message.name().empty() && !node.outputs.empty();
    node.name = is_nameless ? node.outputs.front() : scope.prefix + message.name();
    for (const ::onnx::AttributeProto& given : message.attribute()) {
      if (given.has_g()) {
        node.attributes[given.name()].graph =
            std::make_shared<Subgraph>(subgraph_of(given.g(), scope));
      } else if (given.ref_attr_name().empty()) {
        node.attributes[given.name()] = attribute_of({m_model, &given});
      } else if (scope.attributes.contains(given.ref_attr_name())) {
        node.attributes[given.name()] = scope.attributes.at(given.ref_attr_name());
      }
    }
    return node;
  }

  void add(const ::onnx::NodeProto& message, const CallScope& scope) {
    if (++m_count > limits::ops) {
      throw InputError("it is past the limit of " + counted(limits::ops, "node"),
                       "split the model");
    }
    Node node = node_of(message, scope);
    const auto function =
        m_functions.find({node.domain, node.type, newer_field(message, node_overload_field)});
    if (function == m_functions.end()) {
      m_nodes.push_back(std::move(node));
    } else {
      add_call(node, *function->second, scope);
    }
  }

  CallScope scope_of(const Node& call, const ::onnx::FunctionProto& function,
                     const CallScope& outer) const {
    const auto output = std::ranges::find_if_not(call.outputs, &std::string::empty);
    const std::string& stem = output == call.outputs.end() ? call.name : *output;
    CallScope scope{.prefix = fmt::format("{}/{}/", stem, function.name()),
                    .attributes = call.attributes,
                    .opset = standard_opset(function.opset_import(), outer.opset),
                    .depth = outer.depth + 1};
    for (int i = 0; i < function.input_size(); ++i) {
      scope.arguments[function.input(i)] = i < std::ssize(call.inputs) ? call.inputs[i] : "";
    }
    for (const std::string& bytes : newer_field(function, function_defaults_field)) {
      const auto usual = std::make_shared<::onnx::AttributeProto>();
      if (!usual->ParseFromString(bytes)) {
        throw InputError(fmt::format("function '{}' has a damaged attribute", function.name()),
                         "export the model again");
      }
      scope.attributes.emplace(usual->name(), attribute_of(usual));
    }
    return scope;
  }

  void add_call(const Node& call, const ::onnx::FunctionProto& function, const CallScope& outer) {
    if (outer.depth == limits::call_nesting) {
      throw InputError(fmt::format("function '{}' calls itself, or lies over {} calls deep",
                                   function.name(), limits::call_nesting),
                       "export the model with its functions inlined");
    }
    CallScope scope = scope_of(call, function, outer);
    // An output that repeats an input, or another output, needs a node to give it its name.
    std::vector<Node> repeats;
    for (int i = 0; i < std::min<Count>(function.output_size(), std::ssize(call.outputs)); ++i) {
      const std::string& name = call.outputs[i];
      if (!name.empty() && !scope.arguments.emplace(function.output(i), name).second) {
        repeats.push_back(
            {name, "Identity", {}, {scope.resolved(function.output(i))}, {name}, {}, scope.opset});
      }
    }
    for (const ::onnx::NodeProto& node : function.node()) {
      add(node, scope);
    }
    std::ranges::move(repeats, std::back_inserter(m_nodes));
  }

  std::shared_ptr<const ::onnx::ModelProto> m_model;
  std::filesystem::path m_file;
  std::map<FunctionKey, const ::onnx::FunctionProto*> m_functions;
  std::vector<Node> m_nodes;
  Count m_count = 0;    ///< The nodes read so far, including calls.
  Count m_nesting = 0;  ///< The depth of the subgraph that is being read.
};

}  // namespace

Count standard_opset(const google::protobuf::RepeatedPtrField<::onnx::OperatorSetIdProto>& imports,
                     Count otherwise) {
  Count version = otherwise;
  for (const ::onnx::OperatorSetIdProto& opset : imports) {
    version = plain_domain(opset.domain()).empty() ? opset.version() : version;
  }
  return version;
}

std::vector<Node> read_nodes(const std::shared_ptr<const ::onnx::ModelProto>& model,
                             const std::filesystem::path& file) {
  return NodeReader(model, file).run();
}

}  // namespace tilesim::input::onnx
