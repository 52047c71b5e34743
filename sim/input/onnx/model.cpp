#include <set>

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "sim/input/formats/files.hpp"
#include "sim/input/onnx/nodes.hpp"

namespace tilesim::input::onnx {
namespace {

[[noreturn]] void refuse_as_damaged(const std::filesystem::path& path, std::string_view what) {
  throw InputError(
      Origin::of(path.string()), fmt::format("this is no whole ONNX {}", what),
      "it may be damaged, cut short or a Git LFS pointer, so fetch or export it again");
}

template <class Parsed>
std::shared_ptr<const Parsed> parsed(const std::filesystem::path& path, const Origin& named_at,
                                     std::string_view what) {
  std::ifstream file = open_input(path, named_at);
  std::error_code unknown;
  if (const auto size = std::filesystem::file_size(path, unknown);
      !unknown && size > limits::onnx_file_bytes) {
    throw InputError(
        Origin::of(path.string()),
        "the file is past the size limit of " + counted(limits::onnx_file_bytes, "byte"),
        "export it with external data");
  }
  const google::protobuf::LogSilencer silence;
  auto message = std::make_shared<Parsed>();
  if (!message->ParseFromIstream(&file)) {
    refuse_as_damaged(path, what);
  }
  return message;
}

GraphInput input_of(const ::onnx::ValueInfoProto& value) {
  if (value.type().has_sequence_type() || value.type().has_map_type() ||
      value.type().has_optional_type()) {
    throw InputError("it is a sequence, a map or an optional value",
                     "export the model with tensors as its inputs");
  }
  const auto& tensor = value.type().tensor_type();
  GraphInput input{value.name(), element_type_of(tensor.elem_type()), {}};
  if (!tensor.has_shape()) {
    return input;
  }
  input.shape.emplace();
  for (const auto& dimension : tensor.shape().dim()) {
    std::string symbol = dimension.dim_param().empty()
                             ? fmt::format("{}_{}", value.name(), input.shape->size())
                             : dimension.dim_param();
    std::ranges::replace_if(
        symbol, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    const bool has_size = dimension.has_dim_value() && dimension.dim_value() >= 0;
    input.shape->push_back({dimension.dim_value(), has_size ? "" : symbol});
  }
  return input;
}

}  // namespace

void for_each_node(const std::vector<Node>& nodes, const std::function<void(const Node&)>& visit) {
  for (const Node& node : nodes) {
    visit(node);
    for (const auto& [name, attribute] : node.attributes) {
      if (attribute.graph) {
        for_each_node(attribute.graph->nodes, visit);
      }
    }
  }
}

Model read_model(const std::filesystem::path& path, const Origin& named_at) {
  const auto message = parsed<::onnx::ModelProto>(path, named_at, "model");
  const ::onnx::GraphProto& graph = message->graph();
  Model model;
  model.opset = standard_opset(message->opset_import(), 0);
  if (message->opset_import().empty() || graph.output().empty()) {
    refuse_as_damaged(path, "model");
  }
  std::set<std::string_view> initialised;
  for (const auto& tensor : graph.initializer()) {
    model.initializers.push_back(stored_tensor({message, &tensor}, path));
    initialised.insert(tensor.name());
  }
  for (const auto& tensor : graph.sparse_initializer()) {
    model.initializers.push_back(stored_sparse_tensor({message, &tensor}, path));
    initialised.insert(tensor.values().name());
  }
  for (const auto& value : graph.input()) {
    if (!initialised.contains(value.name())) {
      blaming(Origin::of(path.string()), fmt::format("input '{}'", value.name()),
              [&] { model.inputs.push_back(input_of(value)); });
    }
  }
  model.nodes = read_nodes(message, path);
  for (const auto& value : graph.output()) {
    model.outputs.push_back(value.name());
  }
  return model;
}

StoredTensor read_tensor_file(const std::filesystem::path& path, const Origin& named_at) {
  const auto message = parsed<::onnx::TensorProto>(path, named_at, "tensor");
  if (!message->has_data_type()) {
    refuse_as_damaged(path, "tensor");
  }
  return stored_tensor(message, path);
}

}  // namespace tilesim::input::onnx
