#include "sim/input/layer_lists/listed_layers.hpp"

#include "models/tensor/shape.hpp"

namespace tilesim::input {
namespace {

/// SCALE-Sim rounds the output's size up, so the last window may reach past the input.
Count output_size(const ListedAxis& axis) {
  return ceil_div(axis.input - axis.filter, axis.stride) + 1;
}

Count end_padding(const ListedAxis& axis) {
  return round_up(axis.input - axis.filter, axis.stride) - (axis.input - axis.filter);
}

/// Simplifies each axis whose windows do not overlap and leave no gaps. Such a window's pixels act
/// as further channels, so the axis gets a filter of 1. A patch embedding thus becomes a plain
/// product.
ListedLayer with_windows_as_channels(ListedLayer layer) {
  for (ListedAxis& axis : layer.axes) {
    const bool abut = axis.stride == axis.filter && axis.input % axis.filter == 0;
    if (layer.groups == 1 && (abut || axis.filter == axis.input)) {
      layer.channels = checked_product(layer.channels, axis.filter);
      axis = {.input = output_size(axis)};
    }
  }
  return layer;
}

bool is_plain_product(const ListedLayer& layer) {
  return layer.groups == 1 && std::ranges::all_of(layer.axes, [](const ListedAxis& axis) {
           return axis.filter == 1 && axis.stride == 1;
         });
}

void check_layer(const ListedLayer& layer) {
  for (const ListedAxis& axis : layer.axes) {
    if (axis.filter > axis.input) {
      throw InputError("its filter is larger than its input",
                       "include the padding in the input's size");
    }
  }
  if (layer.channels % layer.groups != 0 || layer.filters % layer.groups != 0) {
    throw InputError(fmt::format("{} groups do not divide {} channels and {} filters", layer.groups,
                                 layer.channels, layer.filters),
                     "count the channels and filters of all the groups together");
  }
  if (layer.keep && layer.groups > 1) {
    throw InputError("a grouped or depthwise layer cannot be sparse", "make its sparsity 1:1");
  }
}

class LayerWriter {
 public:
  explicit LayerWriter(std::optional<ElementType> type) : m_type(type) {}

  void add(const ListedLayer& listed) {
    check_layer(listed);
    const ListedLayer layer = with_windows_as_channels(listed);
    if (layer.keep || is_plain_product(layer)) {
      add_product(layer);
    } else {
      add_convolution(layer);
    }
  }

  Literal document() const {
    return Literal::map({{"tensors", Literal::map(m_tensors)},
                         {"ops", m_ops},
                         {"run", Literal::map({{"isolate", true}})}});
  }

 private:
  std::string add_tensor(const ListedLayer& layer, const Shape& shape, bool is_weight) {
    const std::string name = layer.name + (is_weight ? "/weights" : "/input");
    const ElementType type = m_type.value_or(layer.type.value_or(ElementType::Half));
    const Literal tensor =
        Literal::map({{"shape", shape}, {"dtype", name_of(type)}, {"weight", is_weight}});
    m_tensors.emplace_back(name, Literal(tensor.at(layer.origin)));
    return name;
  }

  void add_op(const ListedLayer& layer, const char* kind, const std::vector<std::string>& inputs,
              Literal::Entries keys) {
    keys.insert(keys.begin(), {{"name", layer.name}, {"op", kind}, {"inputs", inputs}});
    m_ops.emplace_back(Literal::map(keys).at(layer.origin));
  }

  void add_product(const ListedLayer& layer) {
    const auto& [down, across] = layer.axes;
    const Count m = element_count({layer.batch, output_size(down), output_size(across)});
    const Count k = element_count({layer.channels, down.filter, across.filter});
    const Count n = layer.filters;
    const std::string input = add_tensor(layer, {m, k}, false);
    if (layer.keep) {
      add_op(layer, "sparse_fc", {input},
             {{"weights", Literal::map({{"shape", Shape{n, k}}, {"keep", *layer.keep}})}});
    } else {
      add_op(layer, "matmul", {input, add_tensor(layer, {k, n}, true)}, {});
    }
  }

  void add_convolution(const ListedLayer& layer) {
    const auto& [down, across] = layer.axes;
    const Shape image{layer.batch, layer.channels, down.input, across.input};
    const Shape weights{layer.filters, layer.channels / layer.groups, down.filter, across.filter};
    add_op(layer, "conv", {add_tensor(layer, image, false), add_tensor(layer, weights, true)},
           {{"strides", std::vector{down.stride, across.stride}},
            {"pads", std::vector<Count>{0, 0, end_padding(down), end_padding(across)}},
            {"groups", layer.groups}});
  }

  std::optional<ElementType> m_type;
  Literal::Entries m_tensors;
  std::vector<Literal> m_ops;
};

}  // namespace

Literal workload_of(std::span<const ListedLayer> layers, std::optional<ElementType> type) {
  LayerWriter writer(type);
  for (const ListedLayer& layer : layers) {
    blaming(layer.origin, layer.name, [&] { writer.add(layer); });
  }
  return writer.document();
}

}  // namespace tilesim::input
