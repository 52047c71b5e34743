#include "sim/input/imports.hpp"

#include "sim/input/formats/files.hpp"
#include "sim/input/formats/sparse_files.hpp"
#include "sim/input/formats/yaml.hpp"
#include "sim/input/layer_lists/layer_lists.hpp"
#include "sim/input/ops/keys.hpp"
#include "sim/input/settings/literal.hpp"

namespace tilesim::input {
namespace {

std::optional<ElementType> floating_type(const std::optional<Field>& field) {
  if (field && !is_floating(field->element_type())) {
    field->refuse("this is no floating type", "use float, half, bfloat16 or fp8");
  }
  return field ? std::optional(field->element_type()) : std::nullopt;
}

bool wants_static_layers(const std::optional<Field>& field, const std::optional<Field>& density) {
  const bool is_wanted = field && field->boolean();
  if (is_wanted && !density) {
    field->refuse("no product runs sparse without run.sparse_below",
                  "give that too, as in --set run.sparse_below=0.2");
  }
  return is_wanted;
}

/// Refuses stored values that do not suit the tensor. Floating ones are clipped to its type later.
Array checked_against(Array stored, const TensorType& type, const Field& field) {
  if (stored.type().shape != type.shape) {
    field.refuse(fmt::format("it has shape {}, and the tensor {}", bracketed(stored.type().shape),
                             bracketed(type.shape)),
                 "make them agree");
  }
  for (Count i = 0; !is_floating(type.element) && i < stored.size(); ++i) {
    if (!holds(type.element, stored.get(i))) {
      const ValueRange range = range_of(type.element);
      field.refuse(fmt::format("it holds {}, and {} is simulated only for whole numbers from "
                               "{:.0f} to {:.0f}",
                               stored.get(i), name_of(type.element), range.lowest, range.highest),
                   "change the values or the dtype, or run without --check and --dump");
    }
  }
  return stored;
}

}  // namespace

bool is_model(const std::filesystem::path& path) {
  return has_extension(path, ".onnx") || has_extension(path, ".csv") || has_extension(path, ".tsv");
}

bool is_imported(const Field& data) {
  return data.is_map() || (!data.is_list() && has_extension(data.text(), ".pb"));
}

const Words& import_keys() {
  static const Words keys{"dtype", "sparse_below", "sparse_static", "inputs"};
  return keys;
}

Imports::Imports(const std::optional<Field>& run, bool trains) : m_run(run), m_trains(trains) {}

std::optional<Field> Imports::take(std::string_view key) {
  m_used_keys.push_back(key);
  return m_run ? m_run->find(key) : std::nullopt;
}

Setting Imports::document(const std::filesystem::path& path, const Origin& named_at,
                          const Setting& params) {
  const std::optional<ElementType> type = floating_type(take("dtype"));
  Setting document;
  if (has_extension(path, ".onnx")) {
    const std::optional<Field> density = take("sparse_below");
    const onnx::Options options{Field(params, "params"),
                                take("inputs"),
                                type,
                                density ? density->number(0, 1) : 0,
                                wants_static_layers(take("sparse_static"), density),
                                m_trains};
    onnx::Translation translation = onnx::translate(path, named_at, options);
    for (const std::string& name : translation.clipped) {
      m_clipped.emplace(path.string(), name, type.value_or(ElementType::Float));
    }
    document = std::move(translation.document);
  } else if (const std::vector<Field> given = Field(params, "params").entries(); given.empty()) {
    LayerList list = read_layer_list(path, named_at, type);
    document = std::move(list.workload);
    m_notes.insert(m_notes.end(), list.notes.begin(), list.notes.end());
  } else {
    given.front().refuse("a layer list has no params", "leave it out");
  }
  escape_params(document);
  return document;
}

void Imports::check_all_used() const {
  for (const std::string_view key : import_keys()) {
    if (m_run && m_run->find(key) && std::ranges::count(m_used_keys, key) == 0) {
      const bool is_type = key == "dtype";
      m_run->find(key)->refuse(
          fmt::format("it is for {}, and this run has none",
                      is_type ? "an ONNX model or a layer list" : "an ONNX model"),
          is_type ? "set each tensor's dtype"
                  : "leave it out; a workload has sparse_fc, and its tensors have data");
    }
  }
}

bool Imports::clips(const compiler::Source& source) const {
  const Origin& origin = source.traits.origin;
  return origin.file && m_clipped.contains({*origin.file, source.name, source.type.element});
}

Array Imports::constant(const Field& reference, ConstantsCache& known) {
  const Field file = reference.require("file", "name the model");
  const Field name = reference.require("constant", "name one of the model's constants");
  const Setting none = Literal::map({}).at(reference.origin());
  const onnx::Options options{.params = reference.find("params").value_or(Field(none, "params")),
                              .inputs = reference.find("inputs"),
                              .trains = read_flag(reference, "train")};
  const std::string key =
      fmt::format("{} {} {} {}", path_in(file).string(), to_yaml(options.params.setting()),
                  options.inputs ? to_yaml(options.inputs->setting()) : "", options.trains);
  if (!known.contains(key)) {
    known.emplace(key, onnx::translate(path_in(file), file.origin(), options).constants);
  }
  const auto found = known.at(key).find(name.text());
  if (found == known.at(key).end()) {
    name.refuse(fmt::format("'{}' has no constant '{}'", file.text(), name.text()),
                "convert the model again");
  }
  return found->second();
}

compiler::GeneratedData Imports::data(const Field& field, const TensorType& type) const {
  if (field.is_map()) {
    field.allow_only({"file", "constant", "params", "inputs", "train"});
    field.require("constant", "name one of the model's constants");
  }
  open_input(path_in(field.is_map() ? field.require("file", "name the model") : field),
             field.origin());
  return [setting = field.setting(), path = field.path(), type, known = m_constants] {
    const Field own(setting, path);
    return checked_against(own.is_map()
                               ? constant(own, *known)
                               : onnx::read_tensor_file(path_in(own), own.origin()).values(),
                           type, own);
  };
}

SparseMatrix Imports::matrix(const Field& weights) const {
  const Field file = weights.require("file", {});
  if (!weights.find("constant")) {
    return read_sparse_matrix(path_in(file), file.origin());
  }
  const Array values = constant(weights, *m_constants);
  const bool is_transposed = read_flag(weights, "transposed");
  const Count first =
      values.size() == 0 || values.type().shape.empty() ? 1 : values.type().shape.front();
  const Count rest = values.size() / first;
  SparseMatrix matrix{is_transposed ? rest : first, is_transposed ? first : rest};
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    for (std::int32_t column = 0; column < matrix.columns; ++column) {
      const Count position = is_transposed ? column * rest + row : row * rest + column;
      if (const double value = values.get(position); value != 0) {
        matrix.entries.push_back({row, column, static_cast<float>(value)});
      }
    }
  }
  return matrix;
}

}  // namespace tilesim::input
