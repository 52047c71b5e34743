#include <cmath>

#include "sim/input/formats/npy.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/onnx.hpp"

namespace tilesim {
namespace {

class TrainedModel : public OnnxModel {
 public:
  /// One checked step of SGD at a rate of 1. Gives the trained weights by name.
  std::map<std::string, Array> trained(Strings options = {}) const {
    options.insert(options.end(), {"--set", "train.loss=y", "--set", "train.learning_rate=1",
                                   "--check", "--dump", scratch.path("dump")});
    report(options);
    std::map<std::string, Array> weights;
    for (const auto& file : std::filesystem::directory_iterator(scratch.path("dump"))) {
      if (const std::filesystem::path& path = file.path();
          path.extension() == ".npy" && path.stem() != "y") {
        weights.emplace(path.stem(), read_npy(path, {}, read_npy_type(path, {})));
      }
    }
    return weights;
  }

  Strings trained_names(const Strings& options = {}) const {
    Strings names;
    for (const auto& [name, values] : trained(options)) {
      names.push_back(name);
    }
    return names;
  }

  /// Of a random x, into h.
  void start_with_product() {
    input("x", {"2", "2"}).constant("w", {2, 2}, {1, 2, 3, 4}).node("MatMul", {"x", "w"}, {"h"});
  }
};

void check_weight(const Array& weight, const Shape& shape, const Numbers& values) {
  CHECK(weight.type().shape == shape);
  CHECK_THAT(numbers_of(weight), Catch::Approx(values).margin(1e-3));
}

}  // namespace

TEST_CASE_METHOD(TrainedModel, "A tied weight is trained once, as it is stored", "[onnx][train]") {
  // y = x w wᵀ, whose mean is (x·w)(w₀ + w₁) / 2.
  input("x", {"1", "2"}).constant("w", {2, 1}, {1, 2}).node("Transpose", {"w"}, {"turned"});
  node("MatMul", {"x", "w"}, {"h"}).node("MatMul", {"h", "turned"}, {"y"});
  const auto weights = trained({given({1, 2}, {1, 3})});
  CHECK(weights.size() == 1);
  check_weight(weights.at("w"), {2, 1}, {1 - 5, 2 - 8});
}

TEST_CASE_METHOD(TrainedModel, "A batch norm is trained apart from its convolution",
                 "[onnx][train]") {
  // y = (3x − 1) / 2 × 4 + 5.
  input("x", {"1", "1", "1", "1"}).constant("w", {1, 1, 1, 1}, {3});
  constant("scale", {1}, {4}).constant("bias", {1}, {5});
  constant("mean", {1}, {1}).constant("variance", {1}, {4}).node("Conv", {"x", "w"}, {"h"});
  node("BatchNormalization", {"h", "scale", "bias", "mean", "variance"}, {"y"});
  const std::string type = GENERATE("float", "half");
  const auto weights = trained({given({1, 1, 1, 1}, {2}), "--dtype", type});
  CHECK(weights.size() == 3);
  check_weight(weights.at("w"), {1, 1, 1, 1}, {3 - 4});
  check_weight(weights.at("scale"), {1}, {4 - 2.5});
  check_weight(weights.at("bias"), {1}, {5 - 1});
}

TEST_CASE_METHOD(TrainedModel, "Attention's projections keep their own weights", "[onnx][train]") {
  input("x", {"1", "2"});
  for (const std::string name : {"q", "k", "v"}) {
    constant("w" + name, {2, 1}, {1, 2}).constant("b" + name, {1}, {1});
    node("MatMul", {"x", "w" + name}, {"p" + name}).node("Add", {"p" + name, "b" + name}, {name});
  }
  node("Concat", {"q", "k", "v"}, {"y"}, {"name: 'axis' i: 1"});
  CHECK(trained_names() == Strings{"bk", "bq", "bv", "wk", "wq", "wv"});
}

TEST_CASE_METHOD(TrainedModel, "A model's constants are not trained", "[onnx][train]") {
  start_with_product();
  SECTION("a scale") {
    constant("scale", GENERATE(Counts{}, Counts{1}), {0.5}).node("Mul", {"h", "scale"}, {"y"});
    CHECK(trained_names() == Strings{"w"});
  }
  SECTION("a Constant node") {
    node("Constant", {}, {"c"}, {"name: 'value_floats' floats: [1, 2]"});
    node("Mul", {"h", "c"}, {"y"});
    CHECK(trained_names() == Strings{"w"});
  }
  SECTION("a divisor") {
    constant("deviation", {2}, {2, 3}).node("Div", {"h", "deviation"}, {"y"});
    CHECK(trained_names() == Strings{"w"});
  }
  SECTION("a mask") {
    constant("mask", {2, 2}, {0, GENERATE(0.0, -10'000.0), 0, 0});
    node("Add", {"h", "mask"}, {"scores"}).node("Softmax", {"scores"}, {"p"});
    node("Mul", {"p", "p"}, {"y"});
    CHECK(trained_names() == Strings{"w"});
  }
  SECTION("rotary tables") {
    constant("cos", {2, 2}, {1, 1, std::cos(1), std::cos(2)});
    constant("sin", {2, 2}, {0, 0, std::sin(1), std::sin(2)});
    node("Mul", {"h", "cos"}, {"a"}).node("Mul", {"h", "sin"}, {"b"});
    node("Add", {"a", "b"}, {"y"});
    CHECK(trained_names() == Strings{"w"});
  }
  SECTION("frequencies") {
    constant("frequencies", {2}, {1, 0.1}).node("Cos", {"frequencies"}, {"cos"});
    node("Mul", {"h", "cos"}, {"y"});
    CHECK(trained_names() == Strings{"w"});
  }
}

TEST_CASE_METHOD(TrainedModel, "The user may say what is trained", "[onnx][train]") {
  start_with_product();
  constant("scale", {}, {2}).node("Mul", {"h", "scale"}, {"y"});
  CHECK(trained_names({"--set", "tensors.w.frozen=true", "--set", "tensors.scale.frozen=false"}) ==
        Strings{"scale"});
}

TEST_CASE_METHOD(TrainedModel, "A Dropout acts in training", "[onnx][train]") {
  constexpr Count width = 64;
  input("x", {"64"}).constant("b", {width}, Numbers(width, 1)).constant("ratio", {}, {0.5});
  raw("initializer { name: 'mode' data_type: 9 int32_data: 1 }");
  node("Add", {"x", "b"}, {"h"}).node("Dropout", {"h", "ratio", "mode"}, {"y"});
  const Numbers bias = numbers_of(trained().at("b"));
  const auto dropped = std::ranges::count(bias, 1.0);
  CHECK(dropped + std::ranges::count(bias, 1 - 2.0 / width) == width);
  CHECK(std::abs(dropped - width / 2) < width / 4);
}

TEST_CASE_METHOD(TrainedModel, "A pruned parameter is trained on its pattern, unless it is tied",
                 "[onnx][train]") {
  input("x", {"1", "2"}).constant("w", {2, 2}, {0, 5, 0, 0}).node("Transpose", {"w"}, {"turned"});
  const Strings options{given({1, 2}, {2, 4}), "--set", "run.sparse_below=0.5"};
  SECTION("alone") {
    node("MatMul", {"x", "turned"}, {"y"});
    check_weight(trained(options).at("y.weights"), {2, 2}, {0, 5 - 2, 0, 0});
  }
  SECTION("tied") {
    node("MatMul", {"x", "turned"}, {"h"}).node("MatMul", {"h", "w"}, {"y"});
    CHECK(trained_names(options) == Strings{"w"});
  }
}

TEST_CASE_METHOD(TrainedModel, "A called model is trained", "[onnx][train]") {
  input("x", {"1", "2"}).constant("w", {1, 2}, {1, 2}).constant("half", {}, {0.5});
  node("Transpose", {"w"}, {"turned"}).node("MatMul", {"x", "turned"}, {"h"});
  node("Mul", {"h", "half"}, {"y"});
  const Result result = checked_run(R"(
machine: {tiles: 4}
tensors: {x: {shape: [1, 2], data: 4}}
train: {loss: net, learning_rate: 1}
ops: [{name: net, op: call, inputs: {x: x}, file: )" +
                                    saved() + "}]");
  const auto& [name, weight] = result.outputs.back();
  CHECK(name == "net/0/w");
  check_weight(weight, {1, 2}, {1 - 2, 2 - 2});
}

TEST_CASE("A language model's config cannot be trained", "[train]") {
  const Reply reply =
      command({"plan", project_file("workloads/llama2_7b.json"), "--set", "train.loss=logits"});
  CHECK(reply.code == 2);
  CHECK_THAT(reply.errors, Contains("export the model to ONNX"));
}

}  // namespace tilesim
