#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "models/core/errors.hpp"
#include "models/tensor/array.hpp"

/// An ONNX file's contents, without protobuf.
namespace tilesim::input::onnx {

/// The type for one of ONNX's codes; a double is a float. Throws an InputError if there is none.
ElementType element_type_of(Count code);

/// The type in which constants are held and folded.
constexpr ElementType widened(ElementType type) {
  return is_floating(type) ? ElementType::Float : type;
}

struct StoredTensor {
  std::string name;
  TensorType type;
  bool is_at_hand = true;         ///< Otherwise its values are in another file, or missing.
  std::function<Array()> values;  ///< Widened. Throws an InputError if they cannot be had.
};

struct Subgraph;

struct Attribute {
  std::vector<Count> integers{};
  std::vector<double> reals{};
  std::string text{};
  std::optional<StoredTensor> tensor{};
  std::vector<std::string> texts{};
  std::shared_ptr<const Subgraph> graph{};
};

using Attributes = std::map<std::string, Attribute, std::less<>>;

struct Node {
  std::string name;  ///< Its own, or else its first output's.
  std::string type;
  std::string domain;  ///< Empty for the standard one.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  Attributes attributes;
  Count opset = 0;  ///< Of the model, or of the local function that it comes from.
};

/// A branch of an If, or the body of a Loop. It may also read the values of the graphs around it.
struct Subgraph {
  std::vector<std::string> inputs;
  std::vector<StoredTensor> initializers;
  std::vector<Node> nodes;
  std::vector<std::string> outputs;
};

/// Visits each node, and then those of its subgraphs.
void for_each_node(const std::vector<Node>& nodes, const std::function<void(const Node&)>& visit);

struct Dimension {
  Count size = 0;
  std::string symbol;  ///< If it has no size: a name that `--set` can give.
};

struct GraphInput {
  std::string name;
  ElementType type{};
  std::optional<std::vector<Dimension>> shape;
};

struct Model {
  Count opset = 0;
  std::vector<GraphInput> inputs;  ///< Without those that have an initializer.
  std::vector<StoredTensor> initializers;
  std::vector<Node> nodes;  ///< With each call of a local function replaced by its body.
  std::vector<std::string> outputs;
};

Model read_model(const std::filesystem::path& path, const Origin& named_at);

/// A .pb file of one tensor.
StoredTensor read_tensor_file(const std::filesystem::path& path, const Origin& named_at);

}  // namespace tilesim::input::onnx
