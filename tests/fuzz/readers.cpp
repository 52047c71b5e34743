// A libFuzzer target for each reader, chosen by TILESIM_READER. Any input may be refused with an
// InputError. Anything else that is thrown, and whatever a sanitizer finds, is a fault.
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>

#include <nlohmann/json.hpp>

#include "sim/input/machines.hpp"
#include "sim/input/npy.hpp"
#include "sim/input/onnx/model.hpp"
#include "sim/input/sparse_files.hpp"
#include "sim/input/workload_files.hpp"
#include "sim/input/yaml.hpp"
#include "sim/report/output_files.hpp"
#include "sim/report/report.hpp"
#include "sim/run/run.hpp"
#include "sim/study/comparison.hpp"
#include "sim/study/study.hpp"
#include "tests/support/namespaces.hpp"

namespace tilesim {
namespace {

using Path = std::filesystem::path;

struct Reader {
  const char* file_name;
  void (*read)(const Path& file);
};

void read_workload(const Path& file) {
  load_file(file);
}

bool is_small(const Workload& workload) {
  constexpr Count most_elements = 4096;
  constexpr Count most_op_runs = 200;
  const Count op_runs = std::ssize(workload.schedule.graph.ops) * workload.run.replicas;
  return workload.run.steps <= most_op_runs / std::max<Count>(op_runs, 1) &&
         workload.schedule.chips * workload.run.replicas <= 8 &&
         std::ranges::all_of(workload.graph.values, [](const Value& value) {
           return value.type.elements() <= most_elements;
         });
}

/// Goes on through the planners and the hardware, if that is quick.
void run_workload(const Path& file) {
  const Job job = load_file(file, {}, std::array{Override::parse("machine.tiles=5")});
  if (is_small(job.workload)) {
    json_report(run_job(job, {.values = true, .check = true}));
  }
}

void read_machine(const Path& file) {
  load_machine(file.string());
}

void read_first_point(const Path& file) {
  const Point point = read_study(file).point(0);
  point.measurements();
  point.load();
}

void read_table(const Path& file) {
  const Path study = file.parent_path() / "study.yaml";
  std::ofstream(study) << "{workload: {params: {n: 1}, ops: []}, sweep: {rows: {file: table.csv}}}";
  read_first_point(study);
}

void read_array(const Path& file) {
  read_npy(file, {}, ElementType::Half);
  read_npy(file, {}, ElementType::Int);
  read_sparse_matrix(file, {});
}

void read_matrix(const Path& file) {
  read_sparse_matrix(file, {});
}

void read_onnx_tensor(const Path& file) {
  onnx::read_tensor_file(file, {}).values();
}

void read_override(const Path& file) {
  static const Setting workload = parse_yaml(R"(
params: {n: 4}
tensors: {x: {shape: [$n, 8]}}
ops: [{name: y, op: reduce, inputs: [x], dims: [0]}])",
                                             {});
  std::string assignment;
  std::getline(std::ifstream(file), assignment, '\0');
  read_job(workload, {}, std::array{Override::parse(assignment)});
}

void read_report(const Path& file) {
  comparison_text(compare_reports(file, file));
}

const Reader& chosen_reader() {
  static const std::map<std::string_view, Reader> readers{
      {"workload", {"workload.yaml", read_workload}},
      {"run", {"workload.yaml", run_workload}},
      {"machine", {"machine.yaml", read_machine}},
      {"study", {"study.yaml", read_first_point}},
      {"table", {"table.csv", read_table}},
      {"layers", {"layers.csv", run_workload}},
      {"npy", {"array.npy", read_array}},
      {"mtx", {"matrix.mtx", read_matrix}},
      {"smtx", {"matrix.smtx", read_matrix}},
      {"onnx", {"model.onnx", run_workload}},
      {"pb", {"tensor.pb", read_onnx_tensor}},
      {"set", {"override.txt", read_override}},
      {"report", {"report.json", read_report}}};
  const char* name = std::getenv("TILESIM_READER");
  if (name == nullptr || !readers.contains(name)) {
    std::cerr << "set TILESIM_READER to one of the readers in tests/fuzz/readers.cpp\n";
    std::exit(EXIT_FAILURE);
  }
  return readers.at(name);
}

}  // namespace
}  // namespace tilesim

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const tilesim::Reader& reader = tilesim::chosen_reader();
  static const tilesim::TemporaryFolder folder;
  const tilesim::Path file = folder.path() / reader.file_name;
  std::ofstream(file, std::ios::binary)
      .write(reinterpret_cast<const char*>(data), std::streamsize(size));
  try {
    reader.read(file);
  } catch (const tilesim::InputError&) {
    return 0;
  }
  return 0;
}
