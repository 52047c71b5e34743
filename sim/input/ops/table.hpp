#pragma once

#include "sim/input/ops/op_kind.hpp"

namespace tilesim::input {

const std::vector<OpKind>& op_table();

/// The kind of op that a field names. Refuses any other word.
const OpKind& op_kind(const Field& name);
const OpKind& op_kind(std::string_view name);

// Each family's reader defines its rows.
OpKind exchange_kind();
OpKind matmul_kind();
OpKind reduce_kind();
OpKind sparse_fc_kind();
std::vector<OpKind> collective_kinds();
std::vector<OpKind> normalising_kinds();
std::vector<OpKind> pointwise_kinds();
std::vector<OpKind> view_kinds();
std::vector<OpKind> indexing_kinds();
std::vector<OpKind> window_kinds();

}  // namespace tilesim::input
