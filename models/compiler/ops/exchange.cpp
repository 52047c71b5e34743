#include "models/compiler/ops/exchange.hpp"

namespace tilesim::compiler {

RawExchange::RawExchange(RawExchangeAttributes given, TensorTypes inputs)
    : OperationOf(std::move(given), std::move(inputs)) {}

std::string RawExchange::attributes_text() const {
  if (const auto* pattern = std::get_if<TrafficPattern>(&attributes().traffic)) {
    return AttributeText()
        .add("pattern", TrafficPattern::names.at(index(pattern->kind)))
        .add("tiles", pattern->tiles)
        .add_unless("chips", pattern->chips, std::vector<Count>{})
        .add("bytes", pattern->bytes.count())
        .text();
  }
  return AttributeText()
      .add("messages", std::get<std::vector<RawMessage>>(attributes().traffic).size())
      .text();
}

Count RawExchange::chips_reached() const {
  const auto* pattern = std::get_if<TrafficPattern>(&attributes().traffic);
  return pattern != nullptr && !pattern->chips.empty() ? std::ranges::max(pattern->chips) + 1 : 0;
}

TensorTypes RawExchange::result_types() const {
  return {};
}

Count RawExchange::flops() const {
  return 0;
}

std::vector<Reference> RawExchange::evaluate(Arrays /*inputs*/) const {
  return {};
}

SharedOperation make_operation(const RawExchangeAttributes& attributes, const TensorTypes& inputs) {
  return std::make_shared<RawExchange>(attributes, inputs);
}

}  // namespace tilesim::compiler
