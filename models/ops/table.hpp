#pragma once

#include "models/ops/operation.hpp"

namespace tilesim {

/// The kind of op that a field names. Refuses any other word.
const OpKind& op_kind(const Field& name);

// Each op's file defines its row.
OpKind exchange_kind();
OpKind reduce_kind();

}  // namespace tilesim
