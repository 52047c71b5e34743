// A libFuzzer target for each reader, chosen by TILESIM_READER. Any input may be refused with an
// InputError. Anything else that is thrown, and whatever a sanitizer finds, is a fault.
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>

#include <nlohmann/json.hpp>

#include "sim/input/formats/npy.hpp"
#include "sim/input/formats/sparse_files.hpp"
#include "sim/input/formats/yaml.hpp"
#include "sim/input/machines.hpp"
#include "sim/input/onnx/model.hpp"
#include "sim/input/workload_files.hpp"
#include "sim/report/output_files.hpp"
#include "sim/report/report.hpp"
#include "sim/run/run.hpp"
#include "sim/study/calibration/fitted_machine.hpp"
#include "sim/study/check.hpp"
#include "sim/study/comparison.hpp"
#include "sim/study/search/judging.hpp"
#include "sim/study/search/proposer.hpp"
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
  constexpr Count most_op_runs = 600;
  constexpr Count most_chips = 8;
  const Count op_runs = std::ssize(workload.schedule.graph.ops) * workload.run.replicas;
  return workload.run.micro_batches() <= most_op_runs / std::max<Count>(op_runs, 1) &&
         workload.schedule.chips * workload.run.replicas <= most_chips &&
         std::ranges::all_of(workload.graph.values, [](const Value& value) {
           return value.type.elements() <= most_elements;
         });
}

/// Goes on through the planners and the hardware, if that is quick.
void run_if_small(const Path& file, std::span<const Override> overrides) {
  const Job job = load_file(file, {}, overrides);
  if (is_small(job.workload)) {
    json_report(run_job(job, {.values = true, .check = true}));
  }
}

void run_workload(const Path& file) {
  run_if_small(file, std::array{Override::parse("machine.tiles=5")});
}

/// The seeds call their output y.
void train_model(const Path& file) {
  run_if_small(file,
               std::array{Override::parse("machine.tiles=5"), Override::parse("train.loss=y")});
}

/// One layer has all that a config can vary.
void run_language_model(const Path& file) {
  run_if_small(file,
               std::array{Override::parse("machine.tiles=5"), Override::parse("params.layers=1"),
                          Override::parse("params.context=4")});
}

void read_machine(const Path& file) {
  load_machine(file.string());
}

void read_first_point(const Path& file) {
  const Point point = read_study(file).point(0);
  point.measurements();
  point.load();
}

/// Writes a study whose points are the rows of a table.
Path study_of_table(const Path& table) {
  Path study = table.parent_path() / "study.yaml";
  std::ofstream(study) << "{workload: {params: {n: 1}, ops: []}, sweep: {rows: {file: table.csv}}}";
  return study;
}

void read_table(const Path& file) {
  read_first_point(study_of_table(file));
}

/// Loading each point of a large study would be slow.
void check_if_small(const Study& study) {
  constexpr Count most_points = 64;
  if (study.size() <= most_points) {
    check_study(study);
  }
}

/// All that `tilesim search` does before it runs its first round.
void read_search(const Path& file) {
  const Study study = read_study(file, most_searched_points);
  check_if_small(study);
  if (study.objective) {
    const auto preview = [&](Count point) { return preview_point(study, point); };
    Proposer(search_space_of(study), preview, 0).next_round();
  }
}

/// All that `tilesim calibrate` reads, and the machine file that it writes.
void read_calibration(const Path& file) {
  const Study study = read_study(study_of_table(file));
  const FittedKeys keys = read_fitted_keys(study, std::array<std::string, 1>{"sync.cycles"});
  check_if_small(study);
  fitted_machine_yaml(shared_machine(study, std::array{Count{0}, study.size() - 1}, keys), keys);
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
      {"config", {"config.json", run_language_model}},
      {"machine", {"machine.yaml", read_machine}},
      {"study", {"study.yaml", read_first_point}},
      {"table", {"table.csv", read_table}},
      {"search", {"study.yaml", read_search}},
      {"calibration", {"table.csv", read_calibration}},
      {"layers", {"layers.csv", run_workload}},
      {"npy", {"array.npy", read_array}},
      {"mtx", {"matrix.mtx", read_matrix}},
      {"smtx", {"matrix.smtx", read_matrix}},
      {"onnx", {"model.onnx", run_workload}},
      {"onnx_training", {"model.onnx", train_model}},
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
