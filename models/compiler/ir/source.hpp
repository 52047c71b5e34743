#pragma once

#include <variant>

#include "models/compiler/ir/graph.hpp"
#include "models/tensor/layout.hpp"

namespace tilesim::compiler {

struct RandomData {};
/// The values 0, 1, 2 and so on, in row-major order.
struct RampData {};
/// The number of the replica's group, in every element.
struct GroupData {};

/// Values in a file, which is read only if the run computes values.
struct FileData {
  std::string path;
  Origin origin;
  Shape leading{};  ///< The file's extra leading axes, for steps, replicas or groups.
};

/// Values that are made on demand. The array may have a wider type than the tensor.
using GeneratedData = std::function<Array()>;
using TensorData = std::variant<RandomData, RampData, GroupData, double, FileData, GeneratedData>;

/// The user's mapping: a function that lays out a tensor, or any part of it that is loaded alone.
using Mapping = std::function<Layout(const TensorType&)>;

/// One of the workload's tensors.
struct Source {
  std::string name;
  SourceTraits traits;
  TensorType type{};  ///< The type for one step and one replica.
  TensorData data{};
  Mapping mapping{};  ///< Null if the tensor's first reader may choose its layout.
  std::optional<Count> prefetch_depth{};
  std::optional<Count>
      fan_in{};  ///< Terms per output of the op that reads it, to scale random weights.
  std::optional<Count>
      index_range{};  ///< If it holds indices: the size of the axis that they point into.
  /// Its model is known to store values outside its type's range, so they are clipped.
  bool is_clipped = false;
};

}  // namespace tilesim::compiler
