// Each value follows from the operator's definition by arithmetic.
#include <cmath>

#include <fmt/core.h>

#include "tests/support/onnx.hpp"

namespace tilesim {
namespace {

/// x is [[1, -2, 3], [-4, 5, 0.5]], and the constants are named after their values.
struct OnMatrix : OnnxModel {
  OnMatrix() {
    opset = 21;
    input("x", {"2", "3"}).integers("one", {1}).integers("two", {2}).integers("one_two", {1, 2});
    integers("two_six", {2, 6}).integers("margins", {0, 2, 0, -1});
    constant("half", {}, {0.5}).constant("three", {}, {3}).constant("ramp", {3}, {1, 2, 3});
  }

  Numbers y(Strings options = {}) {
    options.insert(options.begin(), given({2, 3}, {1, -2, 3, -4, 5, 0.5}));
    return result(options);
  }
};

struct OperatorCase {
  std::string type;
  Strings inputs;
  Strings attributes;
  Numbers wanted;
};

auto near(const Numbers& wanted) {
  return Catch::Matchers::Approx(wanted).margin(1e-4);
}

std::string branch_giving(const std::string& name, const std::string& type) {
  return fmt::format(
      "name: '{}' g {{ node {{ op_type: '{}' input: 'x' output: 'inner' }} output {{ name: 'inner' "
      "}} }}",
      name, type);
}

}  // namespace

TEST_CASE_METHOD(OnMatrix, "Pointwise operators and reductions follow ONNX", "[onnx]") {
  const OperatorCase row = GENERATE(values<OperatorCase>({
      {"Round", {"x"}, {}, {1, -2, 3, -4, 5, 0}},
      {"Ceil", {"x"}, {}, {1, -2, 3, -4, 5, 1}},
      {"Floor", {"x"}, {}, {1, -2, 3, -4, 5, 0}},
      {"Sign", {"x"}, {}, {1, -1, 1, -1, 1, 1}},
      {"Mod", {"x", "three"}, {}, {1, 1, 0, 2, 2, 0.5}},
      {"LeakyRelu", {"x"}, {"name: 'alpha' f: 0.5"}, {1, -1, 3, -2, 5, 0.5}},
      {"PRelu", {"x", "ramp"}, {}, {1, -4, 3, -4, 5, 0.5}},
      {"Elu", {"x"}, {}, {1, -0.864665, 3, -0.981684, 5, 0.5}},
      {"HardSwish", {"x"}, {}, {0.666667, -0.333333, 3, 0, 5, 0.291667}},
      {"Softplus", {"x"}, {}, {1.313262, 0.126928, 3.048587, 0.018150, 5.006715, 0.974077}},
      {"ReduceL2", {"x", "one"}, {}, {3.741657, 6.422616}},
      {"ArgMax", {"x"}, {"name: 'axis' i: 1"}, {2, 1}},
      {"ArgMin", {"x"}, {}, {1, 0, 1}},
      {"TopK", {"x", "two"}, {"name: 'largest' i: 0"}, {-2, 1, -4, 0.5}},
      {"CumSum", {"x", "one"}, {"name: 'exclusive' i: 1"}, {0, 1, -1, 0, -4, 1}},
      {"CumSum", {"x", "one"}, {"name: 'reverse' i: 1"}, {2, 1, 3, 1.5, 5.5, 0.5}},
      {"LpNormalization",
       {"x"},
       {"name: 'p' i: 1", "name: 'axis' i: 0"},
       {0.2, -0.285714, 0.857143, -0.8, 0.714286, 0.142857}},
      {"LRN",
       {"x"},
       {"name: 'size' i: 2", "name: 'alpha' f: 2", "name: 'beta' f: 1"},
       {1.0 / 6, -2.0 / 14, 0.3, -4.0 / 42, 5 / 26.25, 0.4}},
  }));
  CAPTURE(row.type);
  node(row.type, row.inputs, {"y"}, row.attributes);
  CHECK_THAT(y(), near(row.wanted));
}

TEST_CASE_METHOD(OnMatrix, "Operators that move values follow ONNX", "[onnx]") {
  const OperatorCase row = GENERATE(values<OperatorCase>({
      {"Pad", {"x", "margins", "half"}, {}, {0.5, 0.5, 1, -2, 0.5, 0.5, -4, 5}},
      {"Pad", {"x", "margins"}, {"name: 'mode' s: 'edge'"}, {1, 1, 1, -2, -4, -4, -4, 5}},
      {"Tile", {"x", "one_two"}, {}, {1, -2, 3, 1, -2, 3, -4, 5, 0.5, -4, 5, 0.5}},
      {"Resize", {"x", "", "", "two_six"}, {}, {1, 1, -2, -2, 3, 3, -4, -4, 5, 5, 0.5, 0.5}},
      {"Resize", {"x", "", "", "one_two"}, {"name: 'mode' s: 'linear'"}, {-0.75, 1.6875}},
      {"GatherND", {"x", "one_two"}, {}, {0.5}},
      {"ScatterND", {"x", "one", "ramp"}, {}, {1, -2, 3, 1, 2, 3}},
      {"ScatterND", {"x", "one", "ramp"}, {"name: 'reduction' s: 'mul'"}, {1, -2, 3, -4, 10, 1.5}},
      {"Einsum", {"x", "ramp"}, {"name: 'equation' s: '...j,j'"}, {6, 7.5}},
      {"Einsum", {"x", "x", "ramp"}, {"name: 'equation' s: 'ij,ik,k->j'"}, {-24, 25.5, 21.75}},
  }));
  CAPTURE(row.type);
  node(row.type, row.inputs, {"y"}, row.attributes);
  CHECK_THAT(y(), near(row.wanted));
}

TEST_CASE_METHOD(OnMatrix, "Each coordinate of an index is checked, not only its position",
                 "[onnx]") {
  input("i", {"2", "1"}, longs).node("GatherElements", {"x", "i"}, {"y"}, {"name: 'axis' i: 1"});
  CHECK(y({given({2, 1}, {-1, 1})}) == Numbers{3, 5});
  CHECK_THAT(run({given({2, 3}, {}), given({2, 1}, {3, 0}), "--check"}).errors,
             Contains("index 0 is 3"));
}

TEST_CASE_METHOD(OnMatrix, "A router scatters the weights of its best experts", "[onnx]") {
  constant("zeros", {2, 3}, Numbers(6, 0)).node("TopK", {"x", "two"}, {"best", "experts"});
  node("ScatterElements", {"zeros", "experts", "best"}, {"y"}, {"name: 'axis' i: 1"});
  CHECK(y() == Numbers{1, 0, 3, 0, 5, 0.5});
}

TEST_CASE_METHOD(OnMatrix, "An expert that gets no token drops out", "[onnx]") {
  const bool has_token = GENERATE(true, false);
  integers("chosen", {0, has_token ? 1 : 0}).node("NonZero", {"chosen"}, {"found"});
  node("Transpose", {"found"}, {"rows"}).node("GatherND", {"x", "rows"}, {"tokens"});
  node("Relu", {"tokens"}, {"answers"}).node("ScatterND", {"x", "rows", "answers"}, {"y"});
  CHECK(y() == Numbers{1, -2, 3, has_token ? 0.0 : -4.0, 5, 0.5});
}

TEST_CASE_METHOD(OnMatrix, "Quantising rounds a tie to even, and saturates", "[onnx]") {
  raw("initializer { name: 'zero' data_type: 2 int32_data: 1 }").constant("step", {}, {2});
  node("QuantizeLinear", {"x", "step", "zero"}, {"q"});
  node("DequantizeLinear", {"q", "step", "zero"}, {"y"});
  CHECK(y() == Numbers{0, -2, 4, -2, 4, 0});
}

TEST_CASE_METHOD(OnMatrix, "If runs only the branch that its condition names", "[onnx]") {
  const bool is_taken = GENERATE(true, false);
  node(is_taken ? "Less" : "Greater", {"one", "two"}, {"condition"});
  node("If", {"condition"}, {"y"},
       {branch_giving("then_branch", "Relu"), branch_giving("else_branch", "Abs")});
  CHECK(y() == (is_taken ? Numbers{1, 0, 3, 0, 5, 0.5} : Numbers{1, 2, 3, 4, 5, 0.5}));
}

TEST_CASE_METHOD(OnMatrix, "An operator in a branch is listed if it is not supported", "[onnx]") {
  node("If", {"one"}, {"y"},
       {branch_giving("then_branch", "Relu"), branch_giving("else_branch", "Det")});
  CHECK_THAT(run().errors, Contains("Det at 'inner'"));
}

TEST_CASE_METHOD(OnMatrix, "Loop carries values, and collects those of each turn", "[onnx]") {
  node("Loop", {"two", "", "ramp"}, {"last", "y"}, {R"(name: 'body' g {
      input { name: 'turn' } input { name: 'goes_on' } input { name: 'sum' }
      node { op_type: 'Gather' input: ['x', 'turn'] output: 'row' }
      node { op_type: 'Add' input: ['sum', 'row'] output: 'next' }
      output { name: 'goes_on' } output { name: 'next' } output { name: 'next' } })"});
  CHECK(y() == Numbers{2, 0, 6, -2, 5, 6.5});
}

TEST_CASE_METHOD(OnMatrix, "A sequence holds the parts of a tensor", "[onnx]") {
  node("SplitToSequence", {"x"}, {"rows"});
  SECTION("One is taken") {
    node("SequenceAt", {"rows", "one"}, {"y"});
    CHECK(y() == Numbers{-4, 5, 0.5});
  }
  SECTION("It is no tensor") {
    node("Relu", {"rows"}, {"y"});
    CHECK_THAT(run().errors, Contains("reads a sequence as a tensor"));
  }
}

TEST_CASE_METHOD(OnnxModel, "A transposed convolution spreads each input over its taps", "[onnx]") {
  input("x", {"1", "1", "3"}).constant("w", {1, 1, 3}, {1, 10, 100});
  node("ConvTranspose", {"x", "w"}, {"y"},
       {"name: 'strides' ints: 2", "name: 'pads' ints: [1, 0]"});
  CHECK(result({given({1, 1, 3}, {1, 2, 3})}) == Numbers{10, 102, 20, 203, 30, 300});
}

TEST_CASE_METHOD(OnnxModel, "Recurrent layers run step by step", "[onnx]") {
  // With no weights but the candidate's, each gate is a half.
  input("x", {"2", "1", "1"});
  const std::string steps = given({2, 1, 1}, {4, 8});
  SECTION("GRU, backwards") {
    constant("w", {1, 3, 1}, {0, 0, 1}).constant("r", {1, 3, 1}, {0, 0, 1});
    node("GRU", {"x", "w", "r"}, {"y"},
         {"name: 'activations' strings: ['Sigmoid', 'Relu']", "name: 'direction' s: 'reverse'"});
    CHECK_THAT(result({steps}), near({5, 4}));
  }
  SECTION("LSTM") {
    constant("w", {1, 4, 1}, {0, 0, 0, 1}).constant("r", {1, 4, 1}, {0, 0, 0, 1});
    node("LSTM", {"x", "w", "r"}, {"y"},
         {"name: 'activations' strings: ['Sigmoid', 'Relu', 'Relu']"});
    CHECK_THAT(result({steps}), near({1, 2.75}));
    // With any compiler, the output gate is sliced before the cell is activated.
    const std::string workload = command({"convert", saved()}).out;
    CHECK(workload.rfind("axis: 1, start: 1, stop: 2") < workload.rfind("op: relu"));
  }
}

TEST_CASE_METHOD(OnnxModel, "Causal attention with equal scores gives running means", "[onnx]") {
  opset = 23;
  input("v", {"1", "1", "3", "1"}).constant("q", {1, 2, 3, 1}, Numbers(6, 0));
  node("Attention", {"q", "v", "v"}, {"y"}, {"name: 'is_causal' i: 1"});
  CHECK_THAT(result({given({1, 1, 3, 1}, {2, 4, 9})}), near({2, 3, 5, 2, 3, 5}));
}

TEST_CASE_METHOD(OnnxModel, "A rotary position turns each pair of features", "[onnx]") {
  const bool is_interleaved = GENERATE(true, false);
  input("x", {"1", "1", "1", "4"})
      .constant("cos", {1, 1, 2}, {0, 1})
      .constant("sin", {1, 1, 2}, {1, 0});
  node("RotaryEmbedding", {"x", "cos", "sin"}, {"y"},
       {fmt::format("name: 'interleaved' i: {:d}", is_interleaved)});
  CHECK(result({given({1, 1, 1, 4}, {1, 2, 3, 4})}) ==
        (is_interleaved ? Numbers{-2, 1, 3, 4} : Numbers{-3, 2, 1, 4}));
}

TEST_CASE_METHOD(OnMatrix, "A fused operator gives only the outputs that it has", "[onnx]") {
  raw("node { op_type: 'SkipSimplifiedLayerNormalization' domain: 'com.microsoft' input: ['x', "
      "'x', 'ramp'] output: ['norm', 'mean', '', 'sum'] }");
  SECTION("The norm") {
    node("Identity", {"norm"}, {"y"});
    CHECK_THAT(y(), near({0.462910, -1.851640, 4.166190, -1.078720, 2.696799, 0.404520}));
  }
  SECTION("Its mean") {
    node("Identity", {"mean"}, {"y"});
    CHECK_THAT(run().errors, Contains("its output 'mean' is not supported"));
  }
}

TEST_CASE_METHOD(OnMatrix, "A spelt-out RMS norm and SiLU each become one op", "[onnx]") {
  node("Mul", {"x", "x"}, {"squares"}).node("ReduceMean", {"squares", "one"}, {"mean"});
  node("Sqrt", {"mean"}, {"root"})
      .node("Div", {"x", "root"}, {"unit"})
      .node("Mul", {"ramp", "unit"}, {"norm"});
  node("Sigmoid", {"norm"}, {"gate"}).node("Mul", {"norm", "gate"}, {"y"});
  const nlohmann::json ops = report()["ops"];
  REQUIRE(ops.size() == 2);
  CHECK(ops[0]["op"] == "rms_norm");
  CHECK(ops[1]["op"] == "silu");
  CHECK_THAT(Numbers{y().front()}, near({0.462910 / (1 + std::exp(-0.462910))}));
}

TEST_CASE_METHOD(OnnxModel, "A convolution takes over the zeros that pad its image", "[onnx]") {
  input("x", {"1", "1", "1", "2"}).constant("w", {1, 1, 2, 2}, {1, 10, 100, 1000});
  integers("pads", {0, 0, 1, 0, 0, 0, 0, 1}).node("Pad", {"x", "pads"}, {"wide"});
  node("Conv", {"wide", "w"}, {"y"});
  CHECK(result({given({1, 1, 1, 2}, {1, 2})}) == Numbers{2100, 200});
  CHECK(report()["ops"].size() == 1);
}

TEST_CASE("Appending to a cache costs only the new row", "[onnx]") {
  const auto step = [](bool appends) {
    OnnxModel model;
    model.input("past", {appends ? "1023" : "1024", "64"}).input("q", {"1", "64"});
    model.node(appends ? "Concat" : "Identity", appends ? Strings{"past", "q"} : Strings{"past"},
               {"keys"}, {"name: 'axis' i: 0"});
    model.node("Transpose", {"keys"}, {"columns"}).node("MatMul", {"q", "columns"}, {"y"});
    return model.report({"--check"});
  };
  const nlohmann::json appending = step(true);
  const nlohmann::json plain = step(false);
  const auto fullest = [](const nlohmann::json& report) {
    return report["memory"]["peak_tile_bytes"].get<double>();
  };
  // A second copy of the cache would take 32 KiB on each of the eight tiles.
  CHECK(fullest(appending) < fullest(plain) + 4096);
  CHECK(appending["cycles"].get<double>() < 1.2 * plain["cycles"].get<double>());
}

}  // namespace tilesim
