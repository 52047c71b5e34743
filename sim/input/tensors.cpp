#include "sim/input/tensors.hpp"

#include <fmt/core.h>

#include "models/ops/keys.hpp"
#include "sim/input/files.hpp"
#include "sim/input/npy.hpp"

namespace tilesim {
namespace {

TensorData read_data(const Field& field, ElementType type) {
  if (field.is_list()) {
    field.refuse("values cannot be listed here", "give a .npy file, one number, or random");
  }
  if (field.text() == "random") {
    return RandomData{};
  }
  if (field.text() == "true" || field.text() == "false") {
    return field.boolean() ? 1.0 : 0.0;
  }
  if (!field.is_number()) {
    return FileData{path_in(field).string(), field.origin()};
  }
  if (!holds(type, field.number())) {
    field.refuse(fmt::format("dtype {} cannot hold {}", name_of(type), field.text()),
                 "change the number or the dtype");
  }
  return field.number();
}

Shape shape_of(const Field& tensor, const TensorData& data) {
  const auto* file = std::get_if<FileData>(&data);
  if (file == nullptr) {
    return read_sizes(tensor.require("shape", "give it as in shape: [64, 128], or a data file"));
  }
  const std::optional<Field> stated = tensor.find("shape");
  Shape shape = read_npy_shape(file->path, file->origin);
  if (stated && read_sizes(*stated) != shape) {
    stated->refuse(fmt::format("it is {}, but '{}' has shape {}", bracketed(read_sizes(*stated)),
                               file->path, bracketed(shape)),
                   "leave the shape out, or make them agree");
  }
  return shape;
}

SharedLayout read_mapping(const Field& mapping, const TensorType& type, const Machine& machine) {
  if (!mapping.is_map()) {
    const bool linear = mapping.position_among({"auto", "linear", "{tiles: N}", "{tile: T}"}) > 0;
    return linear ? share(linear_layout(type, machine.all_tiles())) : nullptr;
  }
  mapping.allow_only({"tiles", "tile"});
  const std::optional<Field> tile = mapping.find("tile");
  const std::optional<Field> tiles = mapping.find("tiles");
  if (tile && !tiles) {
    return share(row_major(type.shape, id_at<TileId>(tile->integer(0, machine.tiles - 1))));
  }
  if (tiles && !tile) {
    return share(even_layout(type.shape, {TileId{0}, tiles->integer(1, machine.tiles)}));
  }
  mapping.refuse("it needs exactly one of 'tile' and 'tiles'", "write {tile: 0} or {tiles: 16}");
}

}  // namespace

void check_tensor_keys(const Field& tensor) {
  tensor.allow_only({"shape", "dtype", "data", "location", "mapping", "weight"});
}

Source read_source(const Field& tensor, const Machine& machine) {
  check_tensor_keys(tensor);
  Source source{tensor.key(), tensor.origin()};
  if (const std::optional<Field> type = tensor.find("dtype")) {
    source.type.element = type->element_type();
  }
  if (const std::optional<Field> data = tensor.find("data")) {
    source.data = read_data(*data, source.type.element);
  }
  source.type.shape = shape_of(tensor, source.data);
  if (const std::optional<Field> location = tensor.find("location")) {
    location->position_among({"chip"});
  }
  if (const std::optional<Field> mapping = tensor.find("mapping")) {
    source.layout = read_mapping(*mapping, source.type, machine);
  }
  if (const std::optional<Field> weight = tensor.find("weight")) {
    source.weight = weight->boolean();
  }
  return source;
}

Array values_of(const Source& source, Count seed) {
  if (const auto* file = std::get_if<FileData>(&source.data)) {
    Array values = read_npy(file->path, file->origin, source.type.element);
    if (values.type() != source.type) {
      throw InputError(file->origin, fmt::format("'{}' changed during the run", file->path),
                       "run again");
    }
    return values;
  }
  if (const auto* number = std::get_if<double>(&source.data)) {
    return Array::filled(source.type, *number);
  }
  if (const auto* generated = std::get_if<GeneratedData>(&source.data)) {
    return (*generated)();
  }
  const Shape& shape = source.type.shape;
  const bool is_matrix = source.weight && shape.size() > 1;
  const double reach = is_matrix ? initial_reach(static_cast<double>(shape.end()[-2])) : 1;
  return Array::random(source.type, RandomKey(seed).with(source.name), reach);
}

}  // namespace tilesim
