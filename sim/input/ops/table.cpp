#include "sim/input/ops/table.hpp"

namespace tilesim::input {
namespace {

std::vector<OpKind> all_kinds() {
  std::vector<OpKind> table{matmul_kind(), sparse_fc_kind(), reduce_kind(), exchange_kind()};
  for (const std::vector<OpKind>& family : {window_kinds(), pointwise_kinds(), normalising_kinds(),
                                            view_kinds(), indexing_kinds(), collective_kinds()}) {
    table.insert(table.end(), family.begin(), family.end());
  }
  return table;
}

}  // namespace

const std::vector<OpKind>& op_table() {
  static const std::vector<OpKind> table = all_kinds();
  return table;
}

const OpKind& op_kind(std::string_view name) {
  return op_table().at(std::ranges::find(op_table(), name, &OpKind::name) - op_table().begin());
}

const OpKind& op_kind(const Field& name) {
  const std::vector<OpKind>& table = op_table();
  Words names;
  for (const OpKind& kind : table) {
    names.push_back(kind.name);
  }
  // A call is expanded before any op is read. It is listed so that a slip can be pointed to it.
  names.emplace_back("call");
  return table.at(name.position_among(names));
}

}  // namespace tilesim::input
