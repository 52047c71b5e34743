#include "sim/input/tensors.hpp"

#include <cmath>

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "sim/input/formats/files.hpp"
#include "sim/input/formats/npy.hpp"
#include "sim/input/ops/keys.hpp"

namespace tilesim::input {
namespace {

compiler::TensorData read_data(const Field& field, ElementType type) {
  if (field.is_list()) {
    field.refuse("values cannot be listed here", "give a .npy file, one number, ramp or random");
  }
  if (field.text() == "random") {
    return compiler::RandomData{};
  }
  if (field.text() == "ramp") {
    return compiler::RampData{};
  }
  if (field.text() == "group") {
    return compiler::GroupData{};
  }
  if (field.text() == "true" || field.text() == "false") {
    return field.boolean() ? 1.0 : 0.0;
  }
  if (!field.is_number()) {
    return compiler::FileData{path_in(field).string(), field.origin()};
  }
  if (is_64_bit(type) && std::abs(field.number()) > range_of(type).highest) {
    field.refuse(fmt::format("{} is simulated exactly only up to {:.0f}", name_of(type),
                             range_of(type).highest),
                 "change the number or the dtype");
  }
  if (!holds(type, field.number())) {
    field.refuse(fmt::format("dtype {} cannot hold {}", name_of(type), field.text()),
                 "change the number or the dtype");
  }
  return field.number();
}

/// The type of a tensor that states none: its file's, or else float.
ElementType type_from_data(const Field& data) {
  if (data.is_map()) {
    return ElementType::Float;
  }
  if (is_imported(data)) {
    return onnx::read_tensor_file(path_in(data), data.origin()).type.element;
  }
  const compiler::TensorData given = read_data(data, ElementType::Float);
  const auto* file = std::get_if<compiler::FileData>(&given);
  return file != nullptr ? read_npy_type(file->path, file->origin) : ElementType::Float;
}

/// The axes that a tensor's file may have before the tensor's own: steps and replicas for a stream,
/// or groups for a weight that differs between groups of replicas.
Shape leading_axes(const compiler::SourceTraits& traits, const compiler::RunSettings& run) {
  if (traits.replica_group) {
    return {run.replicas / traits.replica_group->size};
  }
  if (traits.location == compiler::Location::Host) {
    return {run.micro_batches(), run.replicas};
  }
  return traits.location == compiler::Location::Broadcast ? Shape{run.micro_batches()} : Shape{};
}

/// A weight's `replica_group`, or nothing if the tensor is equal on all the replicas.
std::optional<ReplicaGroup> read_own_group(const Field& tensor, compiler::Location location,
                                           Count replicas) {
  const std::optional<Field> field = tensor.find("replica_group");
  if (!field) {
    return std::nullopt;
  }
  if (!read_flag(tensor, "weight") || read_flag(tensor, "sharded") ||
      compiler::is_streamed(location)) {
    field->refuse("only a weight on the chip or in remote memory, and not sharded, has a group",
                  "add weight: true, or leave the key out");
  }
  const ReplicaGroup group = read_replica_group(*field, replicas);
  return group.size < replicas ? std::optional(group) : std::nullopt;
}

/// Refuses `data: ramp` or `data: group` if the tensor's type cannot hold the last value.
void check_counted_data(const Field& data, const compiler::Source& source, Count replicas) {
  const bool is_ramp = std::holds_alternative<compiler::RampData>(source.data);
  if (!is_ramp && !std::holds_alternative<compiler::GroupData>(source.data)) {
    return;
  }
  const Count last = (is_ramp ? source.type.elements() : replicas) - 1;
  if (!holds(source.type.element, static_cast<double>(last))) {
    data.refuse(fmt::format("dtype {} cannot hold {}", name_of(source.type.element), last),
                "give a wider dtype");
  }
}

/// The remedy for a file of the wrong shape. `whole_run` is the tensor's shape behind `leading`.
std::string shape_remedy(const Field& tensor, const Shape& leading, const Shape& whole_run) {
  if (leading.empty()) {
    return "leave the shape out, or make them agree";
  }
  const char* streamed = leading.size() > 1 ? "steps and replicas" : "steps";
  return fmt::format("give a file of that shape, or of {} for this run's {}", bracketed(whole_run),
                     tensor.find("replica_group") ? "groups" : streamed);
}

/// A tensor's shape, from its `shape` key or its file. If the file has the `leading` axes too, that
/// is recorded in `data`.
Shape shape_of(const Field& tensor, compiler::TensorData& data, const Shape& leading) {
  auto* file = std::get_if<compiler::FileData>(&data);
  if (file == nullptr) {
    return read_sizes(tensor.require("shape", "give it as in shape: [64, 128], or a data file"));
  }
  const std::optional<Field> stated = tensor.find("shape");
  Shape found = read_npy_shape(file->path, file->origin);
  const bool is_of_whole_run = element_count(leading) > 1 && found.size() >= leading.size() &&
                               std::equal(leading.begin(), leading.end(), found.begin());
  if (!stated && is_of_whole_run) {
    file->leading = leading;
    return {found.begin() + std::ssize(leading), found.end()};
  }
  if (!stated || read_sizes(*stated) == found) {
    return found;
  }
  Shape shape = read_sizes(*stated);
  Shape whole_run = leading;
  whole_run.insert(whole_run.end(), shape.begin(), shape.end());
  if (whole_run != found) {
    stated->refuse(fmt::format("it is {}, but '{}' has shape {}", bracketed(shape), file->path,
                               bracketed(found)),
                   shape_remedy(tensor, leading, whole_run));
  }
  file->leading = leading;
  return shape;
}

compiler::Mapping read_mapping(const Field& mapping, TileSet all) {
  if (!mapping.is_map()) {
    const bool linear = mapping.text() == "linear";
    if (!linear && mapping.text() != "auto") {
      mapping.refuse(fmt::format("'{}' is not known", mapping.text()),
                     "use auto, linear, or a map such as {tiles: 16} or {tile: 0}");
    }
    return linear ? [all](const TensorType& type) { return linear_layout(type, all); }
                  : compiler::Mapping();
  }
  mapping.allow_only({"tiles", "tile"});
  const std::optional<Field> tile = mapping.find("tile");
  const std::optional<Field> tiles = mapping.find("tiles");
  if (tile && !tiles) {
    const auto only = id_at<TileId>(tile->integer(0, all.size - 1));
    return [only](const TensorType& type) { return row_major(type.shape, only); };
  }
  if (tiles && !tile) {
    const TileSet first{TileId{0}, tiles->integer(1, all.size)};
    return [first](const TensorType& type) { return even_layout(type.shape, first); };
  }
  mapping.refuse("it needs exactly one of 'tile' and 'tiles'", "write {tile: 0} or {tiles: 16}");
}

compiler::Location read_location(const Field& tensor) {
  using enum compiler::Location;
  const std::optional<Field> location = tensor.find("location");
  return !location
             ? Chip
             : location->choice<compiler::Location>(
                   {{"chip", Chip}, {"host", Host}, {"broadcast", Broadcast}, {"remote", Remote}});
}

void read_roles(const Field& tensor, compiler::Source& source) {
  compiler::SourceTraits& traits = source.traits;
  traits.is_weight = read_flag(tensor, "weight");
  traits.is_per_request = read_flag(tensor, "per_request");
  traits.is_frozen = read_flag(tensor, "frozen");
  if (traits.is_frozen && !traits.is_weight) {
    tensor.find("frozen")->refuse("only a weight is ever trained",
                                  "add weight: true, or leave frozen out");
  }
  traits.is_sharded = read_flag(tensor, "sharded");
  if (traits.is_sharded && !(traits.is_weight && traits.location == compiler::Location::Remote)) {
    tensor.find("sharded")->refuse("only a remote weight can be sharded",
                                   "add weight: true and location: remote");
  }
  if (const std::optional<Field> axis = tensor.find("batch_axis")) {
    if (traits.is_weight) {
      axis->refuse("a weight has no batch", "leave out batch_axis or weight");
    }
    traits.batch_axis = read_axis(*axis, source.type.shape);
  } else if (!traits.is_weight && !source.type.shape.empty()) {
    traits.batch_axis = 0;
  }
  if (const std::optional<Field> depth = tensor.find("prefetch_depth")) {
    if (!compiler::is_streamed(traits.location)) {
      depth->refuse("only the host prefetches", "give the tensor location: host or broadcast");
    }
    source.prefetch_depth = depth->integer(0, limits::prefetch_depth);
  }
}

}  // namespace

void check_tensor_keys(const Field& tensor) {
  tensor.allow_only({"shape", "dtype", "data", "location", "mapping", "weight", "batch_axis",
                     "sharded", "prefetch_depth", "replica_group", "per_request", "frozen"});
}

compiler::Source read_source(const Field& tensor, const Machine& machine,
                             const compiler::RunSettings& run, const Imports& imports) {
  check_tensor_keys(tensor);
  compiler::Source source{tensor.key(),
                          {.location = read_location(tensor), .origin = tensor.origin()}};
  source.traits.replica_group = read_own_group(tensor, source.traits.location, run.replicas);
  const std::optional<Field> data = tensor.find("data");
  if (const std::optional<Field> type = tensor.find("dtype")) {
    source.type.element = type->element_type();
  } else if (data) {
    source.type.element = type_from_data(*data);
  }
  source.is_clipped = imports.clips(source);
  if (data && !is_imported(*data)) {
    source.data = read_data(*data, source.type.element);
  }
  source.type.shape = shape_of(tensor, source.data, leading_axes(source.traits, run));
  if (data) {
    check_counted_data(*data, source, run.replicas);
  }
  if (data && is_imported(*data)) {
    source.data = imports.data(*data, source.type);
  }
  if (const std::optional<Field> mapping = tensor.find("mapping")) {
    source.mapping = read_mapping(*mapping, run.compute_tiles(machine));
    source.traits.is_mapped = source.mapping != nullptr;
  }
  read_roles(tensor, source);
  return source;
}

}  // namespace tilesim::input
