#include "sim/input/onnx/input_roles.hpp"

#include <algorithm>
#include <set>

#include "models/core/wording.hpp"

namespace tilesim::input::onnx {
namespace {

/// The roles of each operator's inputs, as a letter for each: `x` Operand, `v` Viewed, `w` Weight,
/// `g` Given and `-` Setting. Inputs past the last letter are settings. An operator that is not
/// listed has only operands.
const std::map<std::string_view, std::string_view>& role_letters() {
  static const std::map<std::string_view, std::string_view> letters = [] {
    const std::vector<std::pair<std::string_view, Words>> rows{
        {"",
         {"ArgMax", "ArgMin", "ConstantOfShape", "Equal", "Greater", "GreaterOrEqual", "IsInf",
          "IsNaN", "Less", "LessOrEqual", "NonZero", "OneHot", "Range", "Shape", "Size"}},
        {"",
         {"DequantizeLinear", "DynamicQuantizeLinear", "DynamicQuantizeMatMul",
          "MatMulIntegerToFloat", "QuantizeLinear"}},
        {"v",
         {"Cast", "CastLike", "Flatten", "Identity", "Reshape", "Squeeze", "Transpose",
          "Unsqueeze"}},
        {"x",
         {"Clip", "Dropout", "Expand", "Gather", "GatherElements", "GatherND", "MatMulNBits", "Pad",
          "Resize", "RotaryEmbedding", "Slice", "SoftmaxCrossEntropyLoss", "Tile", "Upsample"}},
        {"xw",
         {"BiasGelu", "FastGelu", "FusedMatMul", "MatMul", "PRelu", "RMSNormalization",
          "SimplifiedLayerNormalization"}},
        {"xww",
         {"BatchNormalization", "Conv", "ConvTranspose", "FusedGemm", "Gemm", "GroupNorm",
          "GroupNormalization", "InstanceNormalization", "LayerNormalization"}},
        {"xwwx", {"FusedConv"}},
        {"xwww-ggw", {"GRU", "LSTM", "RNN"}},
        {"xxwww", {"SkipLayerNormalization", "SkipSimplifiedLayerNormalization"}},
        {"xg", {"Div", "Pow", "Sub"}},
        {"g-x", {"Scatter", "ScatterElements", "ScatterND"}},
        {"xxxggg", {"Attention"}},
        {"xxxgg", {"GroupQueryAttention"}},
        {"xxxw-ggg", {"MultiHeadAttention"}},
        {"--wwwww", {"EmbedLayerNormalization"}},
        {"-xx", {"Where"}}};
    std::map<std::string_view, std::string_view> table;
    for (const auto& [roles, types] : rows) {
      for (const std::string_view type : types) {
        table.emplace(type, roles);
      }
    }
    return table;
  }();
  return letters;
}

bool casts_to_integers(const Node& node) {
  static const std::set<Count> floating_codes{1, 10, 11, 16};  // Float, half, double and bfloat16.
  const auto target = node.attributes.find("to");
  return node.type == "Cast" && target != node.attributes.end() &&
         std::ranges::none_of(target->second.integers,
                              [](Count code) { return floating_codes.contains(code); });
}

}  // namespace

InputRole role_of_input(const Node& node, std::size_t input) {
  if (casts_to_integers(node)) {
    return InputRole::Setting;
  }
  const auto row = role_letters().find(node.type);
  if (row == role_letters().end()) {
    return InputRole::Operand;
  }
  constexpr std::string_view in_order_of_roles = "xvwg-";
  const char letter = input < row->second.size() ? row->second[input] : '-';
  return static_cast<InputRole>(in_order_of_roles.find(letter));
}

bool is_one_product(const Node& node) {
  static const Words products{"Conv", "FusedConv", "FusedGemm", "FusedMatMul", "Gemm", "MatMul"};
  return std::ranges::count(products, node.type) > 0;
}

}  // namespace tilesim::input::onnx
