#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "sim/input/graph/declarations.hpp"
#include "sim/input/onnx/translation.hpp"

namespace tilesim::input {

/// Whether a file is an ONNX model or a layer list, by its name.
bool is_model(const std::filesystem::path& path);

/// Whether a tensor's `data` names a constant of a model, or a .pb file.
bool is_imported(const Field& data);

/// The keys under `run` that control how a model is imported.
const Words& import_keys();

/// Imports the ONNX models and layer lists that one job refers to.
class Imports {
 public:
  Imports(const std::optional<Field>& run, bool trains);

  bool trains() const { return m_trains; }

  /// Translates a model into a workload. `params` binds its symbolic dimensions.
  Setting document(const std::filesystem::path& path, const Origin& named_at,
                   const Setting& params);

  /// Notes for the report, on what the imports so far left out or changed.
  const std::vector<std::string>& notes() const { return m_notes; }

  /// Refuses any of the `import_keys` that was set, but that no imported model used.
  void check_all_used() const;

  /// Whether a tensor comes from a model that stores values past the range of `run.dtype`. Only
  /// small constants are known before their values are read.
  bool clips(const compiler::Source& source) const;

  /// The values of a tensor whose `data` is imported. Nothing is read until the result is called.
  compiler::GeneratedData data(const Field& field, const TensorType& type) const;

  /// A sparse layer's `weights`, from any kind of file.
  SparseMatrix matrix(const Field& weights) const;

 private:
  /// A cache of each model's constants. Its key is made of the file, the params, the inputs and
  /// whether the model is trained.
  using ConstantsCache = std::map<std::string, onnx::Constants>;

  static Array constant(const Field& reference, ConstantsCache& known);
  std::optional<Field> take(std::string_view key);

  std::optional<Field> m_run;
  bool m_trains;
  Words m_used_keys;
  /// The clipped tensors, each as its model's file, its name and the type it is clipped to.
  std::set<std::tuple<std::string, std::string, ElementType>> m_clipped;
  std::vector<std::string> m_notes;
  std::shared_ptr<ConstantsCache> m_constants = std::make_shared<ConstantsCache>();
};

}  // namespace tilesim::input
