#include <fmt/core.h>

#include "models/compiler/ir/builder.hpp"
#include "models/compiler/ops/cross_entropy.hpp"
#include "models/compiler/ops/normalise_gradients.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// Tensors of 18 rows and 22 columns, which lie in several ways. `fresh` and `turned` may be
/// overwritten, `given` may not, and `cut` has gaps.
std::string matrices_of(const std::string& type) {
  return fmt::format(R"(
tensors:
  given: {{shape: [18, 22], dtype: {0}}}
  a: {{shape: [18, 40], dtype: {0}}}
  b: {{shape: [40, 22], dtype: {0}}}
  c: {{shape: [22, 18], dtype: {0}}}
  by_column: {{shape: [22], dtype: {0}}}
  by_row: {{shape: [18], dtype: {0}}}
  row_floats: {{shape: [18, 1]}}
  row_means: {{shape: [18, 1]}}
  column_floats: {{shape: [1, 22]}}
  labels: {{shape: [18], dtype: int}}
outputs: [y]
ops:
  - {{name: fresh, op: matmul, inputs: [a, b]}}
  - {{name: active, op: tanh, inputs: [c]}}
  - {{name: turned, op: transpose, inputs: [active]}}
  - {{name: wide, op: sin, inputs: [a]}}
  - {{name: cut, op: slice, inputs: [wide], axis: 1, start: 3, stop: 25}}
  - {{name: loss, op: cross_entropy, inputs: [given, labels]}}
  - {{name: y, op: relu, inputs: [given]}})",
                     type);
}

/// No file can name an op of the backward pass, so this puts one in the place of the op `y`. All
/// its results are checked.
template <class Attributes>
void check_as(const Attributes& attributes, const Strings& inputs, const std::string& type,
              Count tiles) {
  CAPTURE(inputs, type, tiles);
  Job job = job_of(matrices_of(type), {fmt::format("machine.tiles={}", tiles)});
  Graph& graph = job.workload.graph;
  ir::Builder builder(graph);
  Op& op = graph.ops.back();
  op.inputs.clear();
  for (const std::string& name : inputs) {
    const auto value = std::ranges::find(graph.values, name, &compiler::Value::name);
    op.inputs.push_back(id_at<ValueId>(value - graph.values.begin()));
  }
  const SharedOperation operation = make_operation(attributes, builder.types_of(op.inputs));
  const OpId id = id_at<OpId>(std::ssize(graph.ops) - 1);
  while (op.results.size() < operation->result_types().size()) {
    const std::string name = fmt::format("y.{}", op.results.size());
    op.results.push_back(builder.add_value({.name = name, .producer = id}));
    graph.outputs.push_back({op.results.back()});
    job.workload.output_names.push_back(name);
  }
  builder.set_operation(id, operation);
  graph.source_traits.clear();
  run_passes(job.workload, job.machine);

  const Result result = run_job(job, {.values = true, .check = true});
  REQUIRE(result.checks->size() == operation->result_types().size());
  for (const OutputCheck& check : *result.checks) {
    CAPTURE(check.name, check.error, check.tolerance);
    CHECK(check.passed());
    CHECK_FALSE(check.proves_little());
  }
}

struct MatrixCase {
  std::string first;
  std::string second;
  std::string type;
  Count tiles = 0;
};

auto matrix_cases() {
  return Catch::Generators::values<MatrixCase>({{"given", "fresh", "float", 1},
                                                {"fresh", "given", "half", 5},
                                                {"fresh", "turned", "float", 16},
                                                {"turned", "cut", "half", 7},
                                                {"cut", "fresh", "half", 48},
                                                {"cut", "cut", "float", 3},
                                                {"turned", "fresh", "bfloat16", 4}});
}

}  // namespace

TEST_CASE("A batch norm works on a convolution's result as it lies", "[normalise]") {
  const std::string type = GENERATE("half", "float");
  const auto [tiles, channels, is_stable] =
      GENERATE(table<int, int, bool>({{1, 3, true}, {6, 18, false}, {32, 32, true}}));
  const std::string workload = fmt::format(R"(
tensors:
  x: {{shape: [3, 4, 7, 5], dtype: {0}}}
  w: {{shape: [{1}, 4, 3, 3], dtype: {0}}}
  scale: {{shape: [{1}], dtype: {0}}}
  bias: {{shape: [{1}], dtype: {0}}}
ops:
  - {{name: h, op: conv, inputs: [x, w], pads: 1}}
  - {{name: y, op: batch_norm, inputs: [h, scale, bias]}}
run: {{stable_norm: {2}}})",
                                           type, channels, is_stable);
  const Result result = checked_run(workload, {fmt::format("machine.tiles={}", tiles)});
  const Breakdown& cycles = result.simulation->ops.back().cycles;
  CHECK(cycles.of("rearrange") == Cycles(0));
  CHECK((cycles.of("variance") > Cycles(0)) == is_stable);
}

TEST_CASE("Cross-entropy and its gradient find the labels however the logits lie", "[normalise]") {
  const auto [first, second, type, tiles] = GENERATE(matrix_cases());
  check_as(CrossEntropyAttributes{}, {first, "labels"}, type, tiles);
  check_as(CrossEntropyAttributes{.keeps_probabilities = true}, {first, "labels"}, type, tiles);
  check_as(CrossEntropyGradientAttributes{}, {first, "labels", "by_row"}, type, tiles);
}

TEST_CASE("Softmax's gradient is right however its inputs lie", "[normalise]") {
  const auto [first, second, type, tiles] = GENERATE(matrix_cases());
  const Count axis = GENERATE(0, 1);
  check_as(SoftmaxGradientAttributes{{axis}}, {first, second}, type, tiles);
}

TEST_CASE("A trained norm gives its statistics", "[normalise]") {
  const auto [first, second, type, tiles] = GENERATE(matrix_cases());
  const auto [kind, is_stable] = GENERATE(table<NormKind, bool>(
      {{NormKind::Layer, true}, {NormKind::Rms, true}, {NormKind::Batch, false}}));
  const NormAttributes norm{
      .kind = kind, .axis = 1, .is_stable = is_stable, .keeps_statistics = true};
  check_as(norm, {first, "by_column"}, type, tiles);
}

TEST_CASE("A norm's gradients are right however its inputs lie", "[normalise]") {
  const auto [x, dy, type, tiles] = GENERATE(matrix_cases());
  const TensorType line{{22}, type == "half" ? ElementType::Half : ElementType::Float};
  const TensorType whole{{18, 22}, line.element};
  const auto [attributes, others] = GENERATE_COPY(table<NormGradientAttributes, Strings>({
      {{{NormKind::Layer, 1}, true, line, line}, {"row_floats", "row_means", "by_column"}},
      {{{NormKind::Layer, 1}, false, whole, line}, {"row_floats", "row_means"}},
      {{{NormKind::Rms, 1}}, {"row_floats"}},
      {{{NormKind::Batch, 1}, true, line, line}, {"column_floats", "column_floats", "by_column"}},
  }));
  Strings inputs{x, dy};
  inputs.insert(inputs.end(), others.begin(), others.end());
  check_as(attributes, inputs, type, tiles);
}

TEST_CASE("Batch norms of different sizes finish their sums on different tiles", "[normalise]") {
  const auto exchange_code_of = [](Count norms) {
    std::string tensors = "machine: {tiles: 256}\ntensors:\n";
    std::string ops = "ops:\n";
    for (Count i = 0; i < norms; ++i) {
      tensors += fmt::format("  x{}: {{shape: [{}, 16, 8, 8], dtype: half}}\n", i, 64 + i);
      ops += fmt::format("  - {{name: y{0}, op: batch_norm, inputs: [x{0}]}}\n", i);
    }
    const Simulation run = timed_run(tensors + ops);
    return run.memory.fullest[Category::ExchangeCode];
  };
  // On the same tiles, eight would take eight times the code.
  CHECK(exchange_code_of(8) < exchange_code_of(1) * 5);
}

}  // namespace tilesim
