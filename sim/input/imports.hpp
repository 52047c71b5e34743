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

/// The keys under `run` that steer an import.
const Words& import_keys();

/// The models that one job reads.
class Imports {
 public:
  Imports(const std::optional<Field>& run, bool trains);

  bool trains() const { return m_trains; }

  /// The equivalent workload. `params` binds its symbolic dimensions.
  Setting document(const std::filesystem::path& path, const Origin& named_at,
                   const Setting& params);

  /// For the report: what the models read so far have that was left out or changed.
  const std::vector<std::string>& notes() const { return m_notes; }

  /// Refuses the keys that no model has taken.
  void check_all_used() const;

  /// Whether a tensor comes from a model that stores values past the range of `run.dtype`. Only
  /// small constants are known before their values are read.
  bool clips(const compiler::Source& source) const;

  /// For `data` that is imported. Nothing is read until the result is called.
  compiler::GeneratedData data(const Field& field, const TensorType& type) const;

  /// A sparse layer's `weights`, from any kind of file.
  SparseMatrix matrix(const Field& weights) const;

 private:
  /// By file, params, inputs and whether it is trained.
  using Known = std::map<std::string, onnx::Constants>;

  static Array constant(const Field& reference, Known& known);
  std::optional<Field> take(std::string_view key);

  std::optional<Field> m_run;
  bool m_trains;
  Words m_taken;
  /// By model file, tensor, and the type that it is clipped to.
  std::set<std::tuple<std::string, std::string, ElementType>> m_clipped;
  std::vector<std::string> m_notes;
  std::shared_ptr<Known> m_known = std::make_shared<Known>();
};

}  // namespace tilesim::input
