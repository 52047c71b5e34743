// Writes the seeds that are not written by hand, into a folder for each reader.
#include <google/protobuf/text_format.h>
#include <onnx/onnx_pb.h>

#include "sim/input/formats/files.hpp"
#include "sim/input/formats/npy.hpp"
#include "sim/input/formats/yaml.hpp"
#include "sim/input/workloads.hpp"
#include "sim/report/output_files.hpp"
#include "sim/report/report.hpp"
#include "sim/run/run.hpp"
#include "tests/support/namespaces.hpp"

namespace tilesim {
namespace {

namespace fs = std::filesystem;

void write_seed(const fs::path& file, std::string_view content) {
  prepare_folder(file.parent_path());
  write_whole(file, content);
}

void write_arrays(const fs::path& corpus) {
  for (const ElementType type : {ElementType::Half, ElementType::Int, ElementType::Bool}) {
    Array array({{2, 3}, type});
    array.set(1, 1);
    write_seed(corpus / "npy" / name_of(type), to_npy(array));
  }
}

void write_reports(const fs::path& corpus) {
  const Setting workload = parse_yaml(R"(
machine: {tiles: 2}
tensors: {x: {shape: [4, 4], location: host}}
ops: [{name: y, op: relu, inputs: [x]}])",
                                      {});
  write_seed(corpus / "report" / "run", json_report(run_job(read_job(workload))));
  const std::array training{Override::parse("tensors.x={shape: [4, 4], weight: true}"),
                            Override::parse("train.loss=y")};
  write_seed(corpus / "report" / "training",
             json_report(run_job(read_job(workload, {}, training))));
}

/// `text` is a model in protobuf's text format.
void write_model(const fs::path& text, const fs::path& corpus) {
  ::onnx::ModelProto model;
  ensure(google::protobuf::TextFormat::ParseFromString(read_text(text, {}), &model),
         "a seed is no model");
  for (const char* reader : {"onnx", "onnx_training"}) {
    write_seed(corpus / reader / text.stem(), model.SerializeAsString());
  }
  for (const ::onnx::TensorProto& tensor : model.graph().initializer()) {
    write_seed(corpus / "pb" / tensor.name(), tensor.SerializeAsString());
  }
}

}  // namespace
}  // namespace tilesim

/// usage: tilesim_fuzz_seeds CORPUS MODEL_TEXT...
int main(int argc, char** argv) {
  tilesim::write_arrays(argv[1]);
  tilesim::write_reports(argv[1]);
  for (const char* text : std::span(argv + 2, argv + argc)) {
    tilesim::write_model(text, argv[1]);
  }
}
