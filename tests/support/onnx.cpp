#include "tests/support/onnx.hpp"

#include <fmt/format.h>
#include <google/protobuf/text_format.h>
#include <onnx/onnx_pb.h>

#include "sim/input/formats/npy.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {

OnnxModel& OnnxModel::raw(const std::string& graph_text) {
  m_graph += graph_text + "\n";
  return *this;
}

OnnxModel& OnnxModel::function(const std::string& text) {
  m_functions += "functions { " + text + " }\n";
  return *this;
}

OnnxModel& OnnxModel::input(const std::string& name, const Strings& shape, int type) {
  std::string sizes;
  for (const std::string& size : shape) {
    sizes += std::isdigit(size.front()) != 0 ? "dim { dim_value: " + size + " }"
                                             : "dim { dim_param: '" + size + "' }";
  }
  return raw(fmt::format(
      "input {{ name: '{}' type {{ tensor_type {{ elem_type: {} shape {{ {} }} }} }} }}", name,
      type, sizes));
}

OnnxModel& OnnxModel::constant(const std::string& name, const Counts& shape,
                               const Numbers& values) {
  return raw(fmt::format("initializer {{ name: '{}' data_type: 1 dims: [{}] float_data: [{}] }}",
                         name, fmt::join(shape, ","), fmt::join(values, ",")));
}

OnnxModel& OnnxModel::integers(const std::string& name, const Counts& values) {
  return raw(fmt::format("initializer {{ name: '{}' data_type: 7 dims: {} int64_data: [{}] }}",
                         name, values.size(), fmt::join(values, ",")));
}

OnnxModel& OnnxModel::node(const std::string& type, const Strings& inputs, const Strings& outputs,
                           const Strings& attributes) {
  std::string rest = inputs.empty() ? "" : fmt::format("input: ['{}']", fmt::join(inputs, "','"));
  for (const std::string& attribute : attributes) {
    rest += " attribute { " + attribute + " }";
  }
  return raw(fmt::format("node {{ op_type: '{}' output: ['{}'] {} }}", type,
                         fmt::join(outputs, "','"), rest));
}

std::string OnnxModel::saved() const {
  ::onnx::ModelProto model;
  const std::string text =
      fmt::format("opset_import {{ version: {} }} graph {{ {} output {{ name: 'y' }} }} {}", opset,
                  m_graph, m_functions);
  REQUIRE(google::protobuf::TextFormat::ParseFromString(text, &model));
  return scratch.write("m.onnx", model.SerializeAsString());
}

Reply OnnxModel::run(const Strings& options) const {
  Strings words{"run", saved(), "--set", "machine.tiles=8", "--json"};
  words.insert(words.end(), options.begin(), options.end());
  return command(words);
}

nlohmann::json OnnxModel::report(const Strings& options) const {
  const Reply reply = run(options);
  CAPTURE(reply.errors);
  REQUIRE(reply.code == 0);
  return nlohmann::json::parse(reply.out);
}

Numbers OnnxModel::result(const Strings& options) const {
  Strings words = options;
  words.insert(words.end(), {"--check", "--dump", scratch.path("dump")});
  report(words);
  const std::string dumped = scratch.path("dump/y.npy");
  return numbers_of(read_npy(dumped, {}, read_npy_type(dumped, {})));
}

std::string OnnxModel::given(const Counts& shape, const Numbers& values) {
  return "--input=" +
         scratch.write(fmt::format("{}.npy", ++m_files), to_npy(array_of({shape}, values)));
}

}  // namespace tilesim
