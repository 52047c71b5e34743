#include <cmath>

#include "tests/support/onnx.hpp"

namespace tilesim {
namespace {

class RewrittenModel : public OnnxModel {
 public:
  /// The kinds of the ops that the model becomes.
  Strings kinds(const Strings& options = {}) const {
    const nlohmann::json all = report(options);
    Strings names;
    for (const nlohmann::json& op : all["ops"]) {
      names.push_back(op["op"]);
    }
    return names;
  }

  bool has(const std::string& kind) const { return std::ranges::count(kinds(), kind) > 0; }

  void also_output(const std::string& name) { raw("output { name: '" + name + "' }"); }

  /// Of x, into `normal`.
  void spell_norm(const std::string& variance_axis = "-1") {
    constant("two", {}, {2}).constant("epsilon", {}, {5});
    node("ReduceMean", {"x"}, {"mean"}, {"name: 'axes' ints: -1"});
    node("Sub", {"x", "mean"}, {"centred"}).node("Pow", {"centred", "two"}, {"squares"});
    node("ReduceMean", {"squares"}, {"variance"}, {"name: 'axes' ints: " + variance_axis});
    node("Add", {"variance", "epsilon"}, {"padded"}).node("Sqrt", {"padded"}, {"deviation"});
    node("Div", {"centred", "deviation"}, {"normal"});
  }

  /// A softmax of x, whose elements are `fill` wherever `seen` is 0.
  void spell_mask(const std::string& seen, double fill) {
    input("x", {"2", "2"}).constant("fill", {}, {fill});
    raw("initializer { name: 'seen' data_type: 9 dims: [2, 2] int32_data: " + seen + " }");
    node("Where", {"seen", "x", "fill"}, {"masked"}).node("Softmax", {"masked"}, {"y"});
  }

  void spell_projections() {
    input("x", {"1", "2"}).constant("wq", {2, 1}, {1, 2}).constant("bq", {1}, {10});
    constant("wk", {2, 2}, {1, 0, 0, -1}).constant("bk", {2}, {20, 30});
    constant("wv", {2, 1}, {3, 1}).constant("bv", {1}, {40});
    for (const std::string name : {"q", "k", "v"}) {
      node("MatMul", {"x", "w" + name}, {"p" + name}).node("Add", {"b" + name, "p" + name}, {name});
    }
    node("Concat", {"v", "k", "q"}, {"y"}, {"name: 'axis' i: 1"});
  }
};

auto near_to(const Numbers& values) {
  return Catch::Approx(values).margin(1e-4);
}

constexpr double lowest_float = -3.4028234663852886e38;

}  // namespace

TEST_CASE_METHOD(RewrittenModel, "A spelt-out layer norm becomes one op", "[onnx]") {
  input("x", {"2", "2"}).constant("scale", {2}, {3, 6}).constant("bias", {2}, {1, 0});
  spell_norm();
  node("Mul", {"scale", "normal"}, {"scaled"}).node("Add", {"scaled", "bias"}, {"y"});
  SECTION("whole") {
    CHECK(kinds() == Strings{"layer_norm"});
  }
  SECTION("without the scale, if the plain norm is needed") {
    also_output("normal");
    CHECK(kinds() == Strings{"layer_norm", "mul", "add"});
  }
  SECTION("unless its mean is needed") {
    also_output("mean");
    CHECK_FALSE(has("layer_norm"));
  }
  // Each variance is 4, so each deviation is 3.
  CHECK_THAT(result({given({2, 2}, {1, 5, 4, 0})}), near_to({-1, 4, 3, -4}));
}

TEST_CASE_METHOD(RewrittenModel, "Means along different axes are no layer norm", "[onnx]") {
  input("x", {"2", "2"});
  spell_norm("0");
  node("Relu", {"normal"}, {"y"});
  CHECK_FALSE(has("layer_norm"));
}

TEST_CASE_METHOD(RewrittenModel, "GELU by erf becomes one op, if its constants are right",
                 "[onnx]") {
  const double root = GENERATE(1.4142135, 1.5);
  input("x", {"2"})
      .constant("root", {}, {root})
      .constant("one", {}, {1})
      .constant("half", {}, {0.5});
  node("Div", {"x", "root"}, {"u"})
      .node("Erf", {"u"}, {"gate"})
      .node("Add", {"gate", "one"}, {"sum"});
  node("Mul", {"x", "sum"}, {"twice"}).node("Mul", {"twice", "half"}, {"y"});
  CHECK((kinds() == Strings{"gelu"}) == (root < 1.5));
  CHECK_THAT(result({given({2}, {1, -2})}),
             near_to({(1 + std::erf(1 / root)) / 2, std::erf(2 / root) - 1}));
  also_output("gate");
  CHECK_FALSE(has("gelu"));
}

TEST_CASE_METHOD(RewrittenModel, "GELU by tanh becomes one op, however it is grouped", "[onnx]") {
  input("x", {"2"}).constant("one", {}, {1}).constant("half", {}, {0.5}).constant("three", {}, {3});
  constant("cubic", {}, {0.044715}).constant("slope", {}, {0.7978845608});
  const bool has_cube = GENERATE(true, false);
  if (has_cube) {
    node("Pow", {"x", "three"}, {"cube"}).node("Mul", {"cubic", "cube"}, {"small"});
    node("Add", {"x", "small"}, {"inner"}).node("Mul", {"inner", "slope"}, {"u"});
  } else {
    node("Mul", {"x", "cubic"}, {"part"}).node("Mul", {"part", "x"}, {"small"});
    node("Add", {"one", "small"}, {"inner"}).node("Mul", {"x", "slope"}, {"line"});
    node("Mul", {"line", "inner"}, {"u"});
  }
  node("Tanh", {"u"}, {"gate"}).node("Add", {"one", "gate"}, {"sum"});
  node("Mul", {"half", "x"}, {"halved"}).node("Mul", {"halved", "sum"}, {"y"});
  CHECK(kinds() == Strings{"gelu"});
  CHECK_THAT(result({given({2}, {1, -2})}), near_to({0.841192, -0.045402}));
}

TEST_CASE_METHOD(RewrittenModel, "A division by a constant becomes a product", "[onnx]") {
  input("x", {"2"});
  SECTION("by each of several") {
    constant("by", {2}, {4, -8}).node("Div", {"x", "by"}, {"y"});
    CHECK(kinds() == Strings{"mul"});
    CHECK(result({given({2}, {2, 4}), "--dtype=half"}) == Numbers{0.5, -0.5});
  }
  SECTION("unless the type cannot hold the inverse") {
    constant("by", {}, {1e-5}).node("Div", {"x", "by"}, {"y"});
    CHECK(kinds() == Strings{"mul"});
    CHECK(kinds({"--dtype=half"}) == Strings{"div"});
  }
  SECTION("unless its last bit decides an integer") {
    constant("by", {}, {41}).node("Div", {"x", "by"}, {"ratio"});
    node("Cast", {"ratio"}, {"y"}, {"name: 'to' i: 6"});
    CHECK(result({given({2}, {41, 82})}) == Numbers{1, 2});
  }
}

TEST_CASE_METHOD(RewrittenModel, "A mask becomes a sum only if the softmax stays the same",
                 "[onnx]") {
  const std::string zeros = given({2, 2}, {0, 0, 0, 0});
  SECTION("a causal mask") {
    spell_mask("[1, 0, 1, 1]", lowest_float);
    CHECK(kinds() == Strings{"add", "softmax"});
    CHECK(result({zeros}) == Numbers{1, 0, 0.5, 0.5});
    CHECK(result({zeros, "--dtype=half"}) == Numbers{1, 0, 0.5, 0.5});
  }
  SECTION("a line that is wholly masked") {
    spell_mask("[0, 0, 1, 1]", lowest_float);
    CHECK(result({zeros}) == Numbers(4, 0.5));
  }
  SECTION("a fill that scores may pass") {
    spell_mask("[1, 0, 1, 1]", -100);
    CHECK(result({given({2, 2}, {-100, 0, 0, 0})}) == Numbers(4, 0.5));
  }
  SECTION("masked scores that are needed") {
    spell_mask("[1, 0, 1, 1]", lowest_float);
    also_output("masked");
    CHECK(has("where"));
  }
}

TEST_CASE_METHOD(RewrittenModel, "Casts and views that undo each other go", "[onnx]") {
  input("x", {"2", "3"}).integers("flat", {6}).integers("back", {2, 3});
  node("Transpose", {"x"}, {"a"}).node("Transpose", {"a"}, {"b"});
  node("Reshape", {"b", "flat"}, {"c"}).node("Reshape", {"c", "back"}, {"d"});
  node("Cast", {"d"}, {"e"}, {"name: 'to' i: 10"}).node("Cast", {"e"}, {"f"}, {"name: 'to' i: 1"});
  node("Cast", {"f"}, {"g"}, {"name: 'to' i: 10"}).node("Relu", {"g"}, {"y"});
  CHECK(kinds() == Strings{"cast", "relu"});
  CHECK(result({given({2, 3}, {1, 2, 3, 4, -5, 2049})}) == Numbers{1, 2, 3, 4, 0, 2048});
}

TEST_CASE_METHOD(RewrittenModel, "A cast that rounds stays, and transposes join", "[onnx]") {
  input("x", {"2", "1", "3"});
  node("Cast", {"x"}, {"a"}, {"name: 'to' i: 10"}).node("Cast", {"a"}, {"b"}, {"name: 'to' i: 1"});
  node("Transpose", {"b"}, {"c"}, {"name: 'perm' ints: [1, 0, 2]"});
  node("Transpose", {"c"}, {"y"}, {"name: 'perm' ints: [0, 2, 1]"});
  CHECK(kinds() == Strings{"cast", "cast", "transpose"});
  CHECK(result({given({2, 1, 3}, {1, 2, 3, 4, 5, 2049})}) == Numbers{1, 4, 2, 5, 3, 2048});
}

TEST_CASE_METHOD(RewrittenModel, "The scale moves from the scores to the queries", "[onnx]") {
  input("q", {"2", "1"}).input("k", {"1", "2"}).constant("root", {}, {2});
  node("MatMul", {"q", "k"}, {"scores"}).node("Div", {"scores", "root"}, {"y"});
  CHECK(kinds() == Strings{"mul", "matmul"});
  CHECK(result({given({2, 1}, {2, 4}), given({1, 2}, {3, 5})}) == Numbers{3, 5, 6, 10});
}

TEST_CASE_METHOD(RewrittenModel, "Queries, keys and values come from one product", "[onnx]") {
  spell_projections();
  SECTION("with one bias") {
    CHECK(kinds() == Strings{"matmul", "add", "slice", "slice", "slice", "concat"});
  }
  SECTION("unless one is needed without its bias") {
    also_output("pk");
    CHECK(std::ranges::count(kinds(), "matmul") == 3);
  }
  CHECK(result({given({1, 2}, {1, 2}), "--dtype=half"}) == Numbers{45, 21, 28, 15});
}

}  // namespace tilesim
