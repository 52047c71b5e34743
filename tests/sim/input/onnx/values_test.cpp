// `--check` shares the translation, so these compare with values known from ONNX's definitions.
#include <cmath>

#include <fmt/format.h>

#include "tests/support/onnx.hpp"

namespace tilesim {
namespace {

/// ONNX's codes for its element types.
enum OnnxType : std::uint8_t {
  Float32 = 1,
  Uint8 = 2,
  Int8 = 3,
  Uint16 = 4,
  Int16 = 5,
  Int32 = 6,
  Int64 = 7,
  Float16 = 10,
  Float64 = 11,
  Uint32 = 12,
  Uint64 = 13,
  Bfloat16 = 16,
};

std::string cast_to(int type) {
  return fmt::format("name: 'to' i: {}", type);
}

/// Runs each test twice: on constants, which are folded, and on an input, which the tiles compute.
struct TypedModel : OnnxModel {
  /// Defines x, by a cast from floats.
  void define_x(OnnxType type, const Numbers& values) {
    if (GENERATE(true, false)) {
      constant("floats", {std::ssize(values)}, values);
    } else {
      input("floats", {std::to_string(values.size())});
      options = {given({std::ssize(values)}, values)};
    }
    node("Cast", {"floats"}, {"x"}, {cast_to(type)});
  }

  void typed(const std::string& name, OnnxType type, const Counts& values) {
    integers(name + "_long", values).node("Cast", {name + "_long"}, {name}, {cast_to(type)});
  }

  Numbers y() const { return result(options); }

  Strings options;
};

}  // namespace

TEST_CASE_METHOD(TypedModel, "Each of ONNX's integer types wraps at its own width", "[onnx]") {
  const auto [type, value, doubled] =
      GENERATE(table<OnnxType, double, double>({{Uint8, 200, 144},
                                                {Int8, 100, -56},
                                                {Int16, 20000, -25536},
                                                {Uint16, 40000, 14464},
                                                {Int32, 0x1p30, -0x1p31},
                                                {Uint32, 0x1.8p31, 0x1p31},
                                                {Int64, 0x1p40, 0x1p41},
                                                {Uint64, 0x1p40, 0x1p41}}));
  define_x(type, {value, 1});
  node("Add", {"x", "x"}, {"y"});
  CHECK(y() == Numbers{doubled, 2});
}

TEST_CASE_METHOD(TypedModel, "A 64-bit result that is not exact is refused", "[onnx]") {
  if (const bool is_too_large = GENERATE(true, false); is_too_large) {
    define_x(Int64, {0x1p40, 3});
    node("Mul", {"x", "x"}, {"y"});
  } else {  // It wraps below zero.
    define_x(Uint64, {1, 3});
    typed("two", Uint64, {2});
    node("Sub", {"x", "two"}, {"y"});
  }
  options.emplace_back("--check");
  const Reply reply = run(options);
  CHECK(reply.code == 2);
  CHECK_THAT(reply.errors, Contains("int64") && Contains("exactly"));
}

TEST_CASE_METHOD(TypedModel, "The largest int64 may end a slice, but enters no sum", "[onnx]") {
  define_x(Float32, {1, 2, 3});
  integers("start", {1}).integers("last", {INT64_MAX}).integers("shape", {1});
  SECTION("moved") {
    node("Reshape", {"last", "shape"}, {"end"}).node("Slice", {"x", "start", "end"}, {"y"});
    CHECK(y() == Numbers{2, 3});
  }
  SECTION("compared") {
    integers("other", {INT64_MAX - 1}).node("Equal", {"last", "other"}, {"y"});
    CHECK_THAT(run(options).errors, Contains("exactly"));
  }
}

TEST_CASE_METHOD(TypedModel, "Integer operators follow ONNX", "[onnx]") {
  SECTION("a large constant keeps its digits") {
    define_x(Int32, {0, 1});
    typed("k", Int32, {1 << 30});
    node("Add", {"x", "k"}, {"y"});
    CHECK(y() == Numbers{1073741824, 1073741825});
  }
  SECTION("so does a listed one past 32 bits") {
    define_x(Int64, {1});
    node("Constant", {}, {"k"}, {"name: 'value_int' i: 1099511627777"});
    node("Add", {"x", "k"}, {"y"});
    CHECK(y() == Numbers{1099511627778});
  }
  SECTION("the mean of 49 ones is 1") {
    define_x(Int32, Numbers(49, 1));
    node("ReduceMean", {"x"}, {"y"});
    CHECK(y() == Numbers{1});
  }
  SECTION("a mean's sum does not wrap") {
    define_x(Uint8, {200, 250, 101});
    node("ReduceMean", {"x"}, {"y"});
    CHECK(y() == Numbers{183});
  }
  SECTION("casts and division truncate") {
    define_x(Int64, {-7.9, 7.9});
    integers("two", {2}).node("Div", {"x", "two"}, {"y"});
    CHECK(y() == Numbers{-3, 3});
  }
  SECTION("a power is exact") {
    define_x(Int64, {3, -7});
    GENERATE(true, false) ? integers("times", {17}) : constant("times", {1}, {17});
    node("Pow", {"x", "times"}, {"y"});
    CHECK(y() == Numbers{129140163, -232630513987207});
  }
  SECTION("a bound keeps its digits") {
    define_x(Int32, {0, 0x1.8p30});
    typed("most", Int32, {1 << 30});
    node("Clip", {"x", "", "most"}, {"y"});
    CHECK(y() == Numbers{0, 1073741824});
  }
  SECTION("a range passes 32 bits") {
    integers("from", {4294967295}).integers("to", {4294967298}).integers("step", {2});
    node("Range", {"from", "to", "step"}, {"y"});
    CHECK(y() == Numbers{4294967295, 4294967297});
  }
}

TEST_CASE_METHOD(OnnxModel, "A product of an integer input runs on the tiles", "[onnx]") {
  input("x", {"1", "2"}, longs).integers("w", {3, -4}).node("MatMul", {"x", "w"}, {"y"});
  CHECK(report()["ops"].back()["flops"] == 4);
  CHECK(result({given({1, 2}, {5, 6})}) == Numbers{-9});
}

TEST_CASE_METHOD(OnnxModel, "Of crossed bounds, Clip takes the upper", "[onnx]") {
  input("most", {"1"}).constant("least", {1}, {5}).constant("x", {2}, {0, 9});
  node("Clip", {"x", "least", "most"}, {"y"});
  CHECK(result({given({1}, {2})}) == Numbers{2, 2});
}

TEST_CASE_METHOD(TypedModel, "Floating results round to the model's type", "[onnx]") {
  SECTION("bfloat16") {
    define_x(Bfloat16, {1e5, 257});
    node("Cast", {"x"}, {"y"}, {cast_to(Float32)});
    CHECK(y() == Numbers{99840, 256});
  }
  SECTION("a cast to half") {
    define_x(Float16, {2049});
    node("Cast", {"x"}, {"y"}, {cast_to(Float32)});
    CHECK(y() == Numbers{2048});
  }
  SECTION("a sum of halves") {
    define_x(Float16, {2048, 4});
    typed("one", Float16, {1});
    node("Add", {"x", "one"}, {"sum"}).node("Cast", {"sum"}, {"y"}, {cast_to(Float32)});
    CHECK(y() == Numbers{2048, 5});
  }
}

TEST_CASE_METHOD(TypedModel, "LayerNormalization's statistics do not overflow a half", "[onnx]") {
  define_x(Float16, {300, -300});
  typed("scale", Float16, {1, 1});
  node("LayerNormalization", {"x", "scale"}, {"normal", "mean", "y"});
  CHECK(y().front() == Approx(1.0 / 300));
}

TEST_CASE_METHOD(TypedModel, "A local function runs its body, whatever its name", "[onnx]") {
  function(R"(name: 'Gelu' domain: 'local' input: 'a' output: 'b' attribute: 'gain'
      node { op_type: 'Constant' output: 'k' attribute { name: 'value_float' ref_attr_name: 'gain' } }
      node { op_type: 'Times' domain: 'local' input: ['a', 'k'] output: 'b' })");
  define_x(Float32, {1, -2});
  raw(R"(node { op_type: 'Gelu' domain: 'local' input: 'x' output: 'h' attribute { name: 'gain' f: 3 } }
      node { op_type: 'Gelu' domain: 'local' input: 'h' output: 'y' attribute { name: 'gain' f: 5 } })");
  const std::string times = "name: 'Times' domain: 'local' input: ['p', 'q'] output: 'r' ";
  SECTION("with its caller's attributes") {
    function(times + "node { op_type: 'Mul' input: ['p', 'q'] output: 'r' }");
    CHECK(y() == Numbers{15, -30});
  }
  SECTION("unless it calls itself") {
    function(times + "node { op_type: 'Times' domain: 'local' input: ['p', 'q'] output: 'r' }");
    CHECK_THAT(run(options).errors, Contains("calls itself"));
  }
}

TEST_CASE_METHOD(TypedModel, "A sparse initializer is read by position or by coordinates",
                 "[onnx]") {
  const auto store = [&](const std::string& indices) {
    raw("sparse_initializer { dims: [2, 3] values { name: 'w' data_type: 1 dims: 2 float_data: "
        "[5, 7] } indices { data_type: 7 " +
        indices + " } }");
  };
  define_x(Float32, {1, 10});
  node("MatMul", {"x", "w"}, {"y"});
  SECTION("within its shape") {
    store(GENERATE("dims: 2 int64_data: [1, 5]", "dims: [2, 2] int64_data: [0, 1, 1, 2]"));
    CHECK(y() == Numbers{0, 5, 70});
  }
  SECTION("outside it") {
    store("dims: 2 int64_data: [1, 6]");
    CHECK_THAT(run(options).errors, Contains("outside its shape"));
  }
}

TEST_CASE_METHOD(OnnxModel, "With ceil_mode, a pool may be larger than its image", "[onnx]") {
  const auto [type, expected] =
      GENERATE(table<std::string, double>({{"MaxPool", 6}, {"AveragePool", 3}}));
  input("x", {"1", "1", "2", "2"});
  node(type, {"x"}, {"y"},
       {"name: 'kernel_shape' ints: [3, 3]", "name: 'strides' ints: [2, 2]",
        "name: 'ceil_mode' i: 1"});
  CHECK(result({given({1, 1, 2, 2}, {1, 2, 3, 6})}) == Numbers{expected});
}

TEST_CASE_METHOD(OnnxModel, "The report names the tensors that --dtype clips", "[onnx]") {
  Numbers large(5000, 1);
  large.back() = 1e6;
  input("x", {"1"}).constant("mask", {1}, {-1e9}).constant("table", {5000}, large);
  constant("fine", {1}, {2}).node("Max", {"x", "mask", "fine", "table"}, {"y"});
  CHECK(report()["notes"].empty());
  CHECK_THAT(report({"--dtype=half"})["notes"].dump(), Contains("'mask'") && !Contains("fine"));
  CHECK_THAT(report({"--dtype=half", "--check"})["notes"].dump(),
             Contains("'mask'") && Contains("'table'"));
  CHECK(result({"--dtype=half"}).back() == 65504);
  CHECK(result({"--dtype=BF16"}).back() == 999424);
}

TEST_CASE_METHOD(OnnxModel, "sparse_below is refused without the weights' file", "[onnx]") {
  input("x", {"1", "2"}).node("MatMul", {"x", "w"}, {"y"});
  raw("initializer { name: 'w' data_type: 1 dims: [2, 1] data_location: EXTERNAL "
      "external_data { key: 'location' value: 'w.bin' } }");
  const Reply reply = run({"--set", "run.sparse_below=0.5"});
  CHECK(reply.code == 2);
  CHECK_THAT(reply.errors, Contains("'w.bin', which is not there") && Contains("sparse_below"));
}

TEST_CASE_METHOD(OnnxModel, "A half normalisation with a large mean stays accurate", "[input]") {
  input("x", {"1", "1", "1", "1"}).constant("one", {1}, {1}).constant("zero", {1}, {0});
  constant("mean", {1}, {1000}).constant("variance", {1}, {1e-4});
  if (GENERATE(true, false)) {
    constant("w", {1, 1, 1, 1}, {1}).node("Conv", {"x", "w"}, {"h"});
  } else {
    node("Relu", {"x"}, {"h"});
  }
  node("BatchNormalization", {"h", "one", "zero", "mean", "variance"}, {"y"});
  CHECK(result({"--dtype=half", given({1, 1, 1, 1}, {1001})}).at(0) ==
        Approx(1 / std::sqrt(1e-4 + 1e-5)).epsilon(0.002));
}

TEST_CASE_METHOD(OnnxModel, "Gemm's alpha applies before a half product is rounded", "[input]") {
  input("x", {"1", "1"}).constant("w", {1, 1}, {300});
  node("Gemm", {"x", "w"}, {"y"}, {"name: 'alpha' f: 0.001"});
  CHECK(result({"--dtype=half", given({1, 1}, {300})}) == Numbers{90});
}

TEST_CASE_METHOD(OnnxModel, "An integer passes through a double exactly, or is refused",
                 "[input]") {
  const Count value = GENERATE(16777216, 16777217);
  integers("x", {value}).node("Cast", {"x"}, {"real"}, {cast_to(Float64)});
  node("Cast", {"real"}, {"y"}, {cast_to(Int64)});
  if (value == 16777216) {
    CHECK(result() == Numbers{16777216});
  } else {
    CHECK_THAT(run().errors, Contains("doubles run as floats"));
  }
}

TEST_CASE_METHOD(TypedModel, "An integer to a whole floating power is exact", "[input]") {
  define_x(Float32, {10, 2.5});
  typed("base", Int32, {7, 3});
  node("Pow", {"base", "x"}, {"y"});
  CHECK(y() == Numbers{282475249, 15});
}

}  // namespace tilesim
