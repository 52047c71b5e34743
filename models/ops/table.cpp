#include "models/ops/table.hpp"

namespace tilesim {

const OpKind& op_kind(const Field& name) {
  static const std::vector<OpKind> table{reduce_kind(), exchange_kind()};
  Words names;
  for (const OpKind& kind : table) {
    names.push_back(kind.name);
  }
  return table[name.position_among(names)];
}

}  // namespace tilesim
