#include "models/compiler/planners/dense/report.hpp"

namespace tilesim::compiler::dense {

PlanFacts facts_of(const Product& product, const Choice& choice, CostModel model) {
  const auto [m, k, n] = choice.partition();
  const std::vector<Count> serial{choice.swapped ? choice.serial_columns : 1, choice.serial_depth,
                                  choice.swapped ? 1 : choice.serial_columns};
  std::vector padded{product.m, round_up(product.k, choice.kernel.k_grain), product.n};
  Count& columns = choice.swapped ? padded.front() : padded.back();
  columns = round_up(columns, choice.kernel.column_grain);
  return {{"groups", product.groups},
          {"shape", std::vector{product.m, product.k, product.n}},
          {"padded_shape", padded},
          {"kernel",
           std::string(choice.kernel.unit == kernels::ProductUnit::Matrix ? "matrix" : "vector")},
          {"input", std::string(name_of(product.input))},
          {"partials", std::string(name_of(product.partials))},
          {"swapped", choice.swapped},
          {"partition", std::vector{m, k, n}},
          {"group_split", choice.parallel.groups},
          {"serial", serial},
          {"tiles", choice.tiles()},
          {"cost_model", std::string(name_of(model))}};
}

std::vector<std::string> notes_of(const Product& product, ElementType given) {
  if (given != product.input) {
    return {"it runs as half: fp8 input is cast to half"};
  }
  return {};
}

}  // namespace tilesim::compiler::dense
