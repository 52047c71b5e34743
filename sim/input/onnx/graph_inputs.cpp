#include "sim/input/onnx/graph_inputs.hpp"

#include <ranges>

#include <fmt/format.h>

#include "models/core/limits.hpp"
#include "sim/input/formats/files.hpp"
#include "sim/input/formats/npy.hpp"

namespace tilesim::input::onnx {
namespace {

struct InputFile {
  std::filesystem::path path;
  Origin origin;
  StoredTensor tensor;
};

/// A file's tensor in the type of the model's input. Reading it refuses values that an integer type
/// cannot hold.
StoredTensor as_input(StoredTensor tensor, ElementType type, const Origin& origin) {
  if (is_floating(type) || tensor.type.element == type) {
    return tensor;
  }
  tensor.type.element = type;
  tensor.values = [stored = tensor.values, type, origin] {
    const Array values = stored();
    for (Count i = 0; i < values.size(); ++i) {
      if (!holds(type, values.get(i))) {
        throw InputError(origin,
                         fmt::format("the file holds {}, which the input's type {} cannot",
                                     values.get(i), name_of(type)),
                         "check the order of the files, or write NAME=FILE");
      }
    }
    return converted(values, type);
  };
  return tensor;
}

InputFile input_file(const Field& item, const std::string& name, ElementType type) {
  const Setting file = Literal(name).at(item.origin());
  const std::filesystem::path path = path_in({file, item.path()});
  if (has_extension(path, ".pb")) {
    return {absolute(path), item.origin(),
            as_input(read_tensor_file(path, item.origin()), type, item.origin())};
  }
  const auto values = [path, type, origin = item.origin()] {
    return read_npy(path, origin, widened(type));
  };
  return {absolute(path),
          item.origin(),
          {{}, {read_npy_shape(path, item.origin()), type}, true, values}};
}

/// The data file of each of the model's inputs, if any. Files without a NAME= go to the remaining
/// inputs, in order.
std::vector<std::optional<InputFile>> files_of(const Model& model,
                                               const std::optional<Field>& listed) {
  std::vector<std::optional<InputFile>> files(model.inputs.size());
  std::vector<Field> unnamed;
  Words names;
  std::ranges::transform(model.inputs, std::back_inserter(names), &GraphInput::name);
  for (const Field& item : listed ? listed->items() : std::vector<Field>{}) {
    const std::string name = item.text().substr(0, item.text().find('='));
    const auto position = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    if (name != item.text() && position < names.size()) {
      if (files[position]) {
        item.refuse(fmt::format("the input '{}' is given twice", name),
                    "keep one of the two files");
      }
      files[position] =
          input_file(item, item.text().substr(name.size() + 1), model.inputs[position].type);
    } else if (name != item.text() && !exists(path_in(item))) {
      item.refuse(fmt::format("the model has no input '{}'", name), suggestion(name, names));
    } else {
      unnamed.push_back(item);
    }
  }
  for (const Field& item : unnamed) {
    const auto free = std::ranges::find(files, false, &std::optional<InputFile>::has_value);
    if (free == files.end()) {
      item.refuse(fmt::format("the model has only {}", counted(std::ssize(files), "input")),
                  "give fewer files");
    }
    *free = input_file(item, item.text(), model.inputs[free - files.begin()].type);
  }
  return files;
}

/// The size of each symbolic dimension, from the params or else from the files' shapes. Throws an
/// InputError that lists any that are left.
std::map<std::string, Count> sizes_of_symbols(const Model& model, const Field& params,
                                              std::span<const std::optional<InputFile>> files) {
  std::map<std::string, Count> sizes;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::vector<Dimension> shape = model.inputs[i].shape.value_or(std::vector<Dimension>{});
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const bool is_known = files[i] && axis < files[i]->tensor.type.shape.size();
      Count& size = sizes.try_emplace(shape[axis].symbol, -1).first->second;
      size = is_known && size < 0 ? files[i]->tensor.type.shape[axis] : size;
    }
  }
  sizes.erase("");
  Words symbols;
  std::ranges::copy(std::views::keys(sizes), std::back_inserter(symbols));
  for (const Field& param : params.entries()) {
    if (!sizes.contains(param.key())) {
      param.refuse("the model has no such symbolic dimension",
                   symbols.empty() ? "its shapes are all fixed, so leave it out"
                                   : suggestion(param.key(), symbols));
    }
    sizes[param.key()] = param.integer(0, limits::tensor_elements);
  }
  std::erase_if(symbols,
                [&](std::string_view symbol) { return sizes.at(std::string(symbol)) >= 0; });
  if (!symbols.empty()) {
    throw InputError(
        fmt::format("its inputs have symbolic dimensions: {}", fmt::join(symbols, ", ")),
        fmt::format("bind them with params, as in --set params.{}=1",
                    fmt::join(symbols, "=1 --set params.")));
  }
  return sizes;
}

Shape bound_shape(const GraphInput& input, const std::optional<InputFile>& file,
                  const std::map<std::string, Count>& sizes) {
  if (!input.shape && !file) {
    throw InputError(fmt::format("input '{}' has no shape", input.name),
                     "give its data with --input");
  }
  Shape shape = input.shape ? Shape{} : file->tensor.type.shape;
  for (const auto& [size, symbol] : input.shape.value_or(std::vector<Dimension>{})) {
    shape.push_back(symbol.empty() ? size : sizes.at(symbol));
  }
  if (file && file->tensor.type.shape != shape) {
    throw InputError(
        file->origin,
        fmt::format("'{}' has shape {}, but input '{}' has {}", file->path.filename().string(),
                    bracketed(file->tensor.type.shape), input.name, bracketed(shape)),
        "check the order of the files, or write NAME=FILE");
  }
  return shape;
}

}  // namespace

BoundInputs bind_inputs(const Model& model, const Options& options, const ModelContext& context) {
  const std::vector<std::optional<InputFile>> files = files_of(model, options.inputs);
  const std::map<std::string, Count> sizes = sizes_of_symbols(model, options.params, files);
  BoundInputs bound;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const GraphInput& input = model.inputs[i];
    const TensorType type{bound_shape(input, files[i], sizes), context.running(input.type)};
    Literal::Entries keys;
    if (files[i]) {
      keys.emplace_back("data", files[i]->path.string());
      bound.files.push_back(input.name + "=" + files[i]->path.string());
    }
    context.writer.name_after(input.name);
    bound.terms.push_back(
        context.writer.add({.name = {},
                            .type = type,
                            .keys = keys,
                            .model_type = input.type,
                            .given = files[i] ? files[i]->tensor.values : nullptr}));
  }
  return bound;
}

}  // namespace tilesim::input::onnx
