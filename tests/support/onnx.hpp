#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {

/// Writes a small model, in protobuf's text format, part by part.
class OnnxModel {
 public:
  static constexpr int floats = 1;
  static constexpr int longs = 7;

  /// Adds an input. Each size is a number or a symbol.
  OnnxModel& input(const std::string& name, const Strings& shape, int type = floats);
  OnnxModel& constant(const std::string& name, const Counts& shape, const Numbers& values);
  OnnxModel& integers(const std::string& name, const Counts& values);
  /// Adds a node. Each attribute is written as in `name: 'axis' i: 1`.
  OnnxModel& node(const std::string& type, const Strings& inputs, const Strings& outputs,
                  const Strings& attributes = {});
  OnnxModel& raw(const std::string& graph_text);
  /// A local function, from the fields of its message.
  OnnxModel& function(const std::string& text);

  /// Saves it with the output y, and returns the path.
  std::string saved() const;
  /// Runs the model on eight tiles.
  Reply run(const Strings& options = {}) const;
  nlohmann::json report(const Strings& options = {}) const;
  /// The values of the output y, from a run with --check.
  Numbers result(const Strings& options = {}) const;
  /// The option that gives the next input these values.
  std::string given(const Counts& shape, const Numbers& values);

  Scratch scratch;
  int opset = 17;

 private:
  std::string m_graph;
  std::string m_functions;
  int m_files = 0;
};

}  // namespace tilesim
