#include "tests/support/onnx.hpp"

namespace tilesim {

TEST_CASE_METHOD(OnnxModel, "Gemm scales, transposes and adds", "[onnx]") {
  input("x", {"1", "2"}).constant("w", {3, 2}, {1, 2, 3, 4, 5, 6}).constant("c", {3}, {1, 0, -1});
  node("Gemm", {"x", "w", "c"}, {"y"},
       {"name: 'transB' i: 1", "name: 'alpha' f: 2", "name: 'beta' f: 10"});
  CHECK(result({given({1, 2}, {1, -1})}) == Numbers{8, -2, -12});
}

TEST_CASE_METHOD(OnnxModel, "Batch normalisation is folded into a convolution that only it reads",
                 "[onnx]") {
  input("x", {"1", "1", "3"}).constant("w", {2, 1, 2}, {1, 1, 1, -1}).constant("b", {2}, {1, 2});
  constant("scale", {2}, {4, 1})
      .constant("shift", {2}, {0, 5})
      .constant("mean", {2}, {2, 0})
      .constant("variance", {2}, {3, 0});
  node("Conv", {"x", "w", "b"}, {"h"}, {"name: 'auto_pad' s: 'SAME_LOWER'"});
  const bool is_read_again = GENERATE(false, true);
  node("BatchNormalization", {"h", "scale", "shift", "mean", "variance"},
       {is_read_again ? "n" : "y"}, {"name: 'epsilon' f: 1"});
  if (is_read_again) {
    node("Sub", {"n", "h"}, {"y"});
  }
  // h is [2, 4, 7] and [1, 1, 0].
  CHECK(result({given({1, 1, 3}, {1, 2, 4})}) ==
        (is_read_again ? Numbers{-2, 0, 3, 5, 5, 5} : Numbers{0, 4, 10, 6, 6, 5}));
  CHECK(report()["ops"].size() == (is_read_again ? 6 : 3));
}

TEST_CASE_METHOD(OnnxModel, "Batch normalisation in training mode takes the batch's statistics",
                 "[onnx]") {
  input("x", {"2", "1", "1"}).constant("w", {1, 1, 1}, {2});
  constant("scale", {1}, {3}).constant("shift", {1}, {1});
  constant("mean", {1}, {10}).constant("variance", {1}, {20});
  node("Conv", {"x", "w"}, {"h"});
  // h is [2, 6], with a mean and a variance of 4.
  const auto [outputs, wanted] = GENERATE(
      table<Strings, Numbers>({{{"y"}, {-1, 3}}, {{"n", "y", "v"}, {7}}, {{"n", "m", "y"}, {12}}}));
  node("BatchNormalization", {"h", "scale", "shift", "mean", "variance"}, outputs,
       {"name: 'epsilon' f: 5", "name: 'momentum' f: 0.5", "name: 'training_mode' i: 1"});
  CHECK_THAT(result({given({2, 1, 1}, {1, 3})}), Catch::Approx(wanted).margin(1e-5));
}

TEST_CASE_METHOD(OnnxModel, "A cross-entropy loss weighs, ignores and reduces", "[onnx]") {
  input("x", {"1", "2", "3"}).integers("line", {1, 0, 1}).integers("shape", {1, 3});
  constant("weights", {2}, {3, 1}).node("Reshape", {"line", "shape"}, {"labels"});
  const Strings plain{"x", "labels"};
  const Strings weighed{"x", "labels", "weights"};
  // The three losses are log(2), log(1 + e) and log(1 + 1 / e).
  const auto [inputs, attributes, wanted] = GENERATE_COPY(table<Strings, Strings, Numbers>({
      {plain, {"name: 'reduction' s: 'none'"}, {0.693147, 1.313262, 0.313262}},
      {plain, {"name: 'reduction' s: 'sum'"}, {2.319671}},
      {plain, {}, {0.773224}},
      {plain, {"name: 'ignore_index' i: 0"}, {0.503204}},
      {weighed, {}, {0.989239}},
      {weighed, {"name: 'ignore_index' i: 1"}, {1.313262}},
  }));
  node("SoftmaxCrossEntropyLoss", inputs, {"y"}, attributes);
  CHECK_THAT(result({given({1, 2, 3}, {0, 0, 0, 0, 1, 1})}), Catch::Approx(wanted).margin(1e-5));
}

TEST_CASE_METHOD(OnnxModel, "Shape arithmetic is folded away", "[onnx]") {
  input("x", {"batch", "6"}).integers("zero", {0}).integers("rest", {-1, 2});
  node("Shape", {"x"}, {"shape"}).node("Gather", {"shape", "zero"}, {"first"});
  node("Concat", {"first", "rest"}, {"new"}, {"name: 'axis' i: 0"})
      .node("Reshape", {"x", "new"}, {"pairs"});
  node("ReduceMean", {"pairs"}, {"y"}, {"name: 'axes' ints: -1", "name: 'keepdims' i: 0"});
  CHECK(result({given({1, 6}, {1, 3, 5, 7, 0, 2})}) == Numbers{2, 6, 1});
  CHECK(report({"--set", "params.batch=5"})["ops"].size() == 2);
}

TEST_CASE_METHOD(OnnxModel, "Slice steps backwards, and Split takes uneven parts", "[onnx]") {
  input("x", {"7"}).integers("start", {-2}).integers("end", {INT64_MIN}).integers("step", {-2});
  node("Slice", {"x", "start", "end", "", "step"}, {"odd"}).node("Split", {"odd"}, {"a", "b"});
  node("Concat", {"b", "a"}, {"joined"}, {"name: 'axis' i: 0"})
      .node("Dropout", {"joined"}, {"y", "mask"});
  CHECK(result({given({7}, {})}) == Numbers{1, 5, 3});
}

TEST_CASE_METHOD(OnnxModel, "Dropout is an op, unless its ratio is 0", "[onnx]") {
  const double ratio = GENERATE(0.0, 0.25);
  input("x", {"2"}).constant("ratio", {}, {ratio});
  node("Dropout", {"x", "ratio"}, {"kept"}).node("Relu", {"kept"}, {"y"});
  CHECK(result({given({2}, {-1, 3})}) == Numbers{0, 3});
  CHECK(report({})["ops"].size() == (ratio > 0 ? 2 : 1));
}

TEST_CASE_METHOD(OnnxModel, "NaN is neither at least nor at most anything", "[onnx]") {
  const bool is_at_least = GENERATE(true, false);
  input("x", {"4"}).constant("two", {}, {2});
  node(is_at_least ? "GreaterOrEqual" : "LessOrEqual", {"x", "two"}, {"y"});
  CHECK(result({given({4}, {1, 2, 3, NAN})}) ==
        (is_at_least ? Numbers{0, 1, 1, 0} : Numbers{1, 1, 0, 0}));
}

TEST_CASE_METHOD(OnnxModel, "Uniform constants fold and broadcast as others do", "[onnx]") {
  const bool is_uniform = GENERATE(true, false);
  input("x", {"2", "2"}).constant("squares", {2, 1}, {9, is_uniform ? 9.0 : 16.0});
  constant("twos", {2}, {2, 2}).node("Sqrt", {"squares"}, {"roots"});
  node("Sub", {"roots", "twos"}, {"offsets"}).node("Add", {"x", "offsets"}, {"y"});
  CHECK(result({given({2, 2}, {1, 2, 3, 4})}) ==
        (is_uniform ? Numbers{2, 3, 4, 5} : Numbers{2, 3, 5, 6}));
}

TEST_CASE_METHOD(OnnxModel, "A causal mask stays finite in halves", "[onnx]") {
  input("x", {"2", "2"}).integers("shape", {2, 2}).constant("lowest", {}, {-3e38});
  node("ConstantOfShape", {"shape"}, {"ones"},
       {"name: 'value' t { data_type: 9 dims: 1 int32_data: 1 }"});
  node("Trilu", {"ones"}, {"seen"}, {"name: 'upper' i: 0"})
      .node("Where", {"seen", "x", "lowest"}, {"y"});
  CHECK(result({given({2, 2}, {1, 2, 3, 4}), "--dtype=half"}) == Numbers{1, -65504, 3, 4});
}

TEST_CASE_METHOD(OnnxModel, "An embedding stays on the chip, and reads its tokens there",
                 "[onnx]") {
  input("tokens", {"1", "2"}, longs).constant("table", {4, 2}, {0, 1, 2, 3, 4, 5, 6, 7});
  node("Gather", {"table", "tokens"}, {"y"});
  CHECK(result({given({1, 2}, {3, -4})}) == Numbers{6, 7, 0, 1});
  CHECK_THAT(run({given({1, 2}, {3, 4}), "--check"}).errors, Contains("index 1 is 4"));
  CHECK(run({"--check"}).code == 0);
  CHECK(report()["ops"][0]["op"] == "gather");
}

TEST_CASE_METHOD(OnnxModel, "LayerNormalization and the old Softmax take all the later axes",
                 "[onnx]") {
  input("x", {"1", "2", "2"}).constant("scale", {2}, {1, 10});
  SECTION("LayerNormalization") {
    node("LayerNormalization", {"x", "scale"}, {"y"}, {"name: 'axis' i: 1"});
    CHECK_THAT(result({given({1, 2, 2}, {1, 1, 5, 5})}),
               Catch::Approx(Numbers{-1, -10, 1, 10}).epsilon(1e-4));
  }
  SECTION("Softmax") {
    opset = 11;
    node("Softmax", {"x"}, {"y"});
    CHECK(result({given({1, 2, 2}, {3, 3, 3, 3})}) == Numbers(4, 0.25));
  }
}

TEST_CASE_METHOD(OnnxModel, "Powers, bounds and casts", "[onnx]") {
  input("x", {"1", "3"})
      .integers("three", {3})
      .constant("top", {}, {9.5})
      .integers("shape", {2, 1})
      .integers("zero", {0});
  node("Squeeze", {"x"}, {"line"})
      .node("Pow", {"line", "three"}, {"cubes"})
      .node("Clip", {"cubes", "", "top"}, {"bounded"});
  node("Cast", {"bounded"}, {"whole"}, {"name: 'to' i: 7"})
      .node("Unsqueeze", {"whole", "zero"}, {"row"});
  node("Expand", {"row", "shape"}, {"y"});
  CHECK(result({given({1, 3}, {-2, 1.5, 3})}) == Numbers{-8, 3, 9, -8, 3, 9});
}

TEST_CASE_METHOD(OnnxModel, "A product below the density runs sparse, with the same values",
                 "[onnx]") {
  const Numbers weights{0, 2, 0, 0, 0, 0, 3, 0};
  const int form = GENERATE(0, 1, 2);
  const Counts shape = std::array<Counts, 3>{{{1, 1, 4}, {4, 1}, {1, 4, 1, 1}}}.at(form);
  if (form == 0) {
    input("x", {"1", "1", "4"}).constant("w", {4, 2}, weights).node("MatMul", {"x", "w"}, {"y"});
  } else if (form == 1) {
    input("x", {"4", "1"}).constant("w", {2, 4}, weights).node("MatMul", {"w", "x"}, {"y"});
  } else {
    input("x", {"1", "4", "1", "1"})
        .constant("w", {2, 4, 1, 1}, weights)
        .node("Conv", {"x", "w"}, {"y"});
  }
  const std::string data = given(shape, {1, 2, 3, 4});
  CHECK(result({data, "--set", "run.sparse_below=0.3"}) ==
        (form == 0 ? Numbers{12, 2} : Numbers{4, 9}));
  CHECK_THAT(run({"--set", "run.sparse_below=0.3"}).out, Contains("\"nonzeros\": 2"));
  CHECK_THAT(run({"--set", "run.sparse_below=0.25"}).out, !Contains("sparse_fc"));

  CHECK(result({data, "--set", "run.sparse_below=0.3", "--set", "run.sparse_static=true"}) ==
        (form == 0 ? Numbers{12, 2} : Numbers{4, 9}));
  CHECK_THAT(run({"--set", "run.sparse_below=0.3", "--set", "run.sparse_static=true"}).out,
             Contains("\"static\": true"));
  CHECK_THAT(run({"--set", "run.sparse_static=true"}).errors, Contains("without run.sparse_below"));
}

}  // namespace tilesim
