#pragma once

#include "models/compiler/layout/context.hpp"
#include "models/compiler/layout/transfer_batch.hpp"

/// A ring is a list of tensors that are used in rotation. It keeps a value for each micro-batch or
/// request in a pipeline. Each function below adds instructions, and returns the estimate of the
/// copy to or from the ring.
namespace tilesim::compiler {

Breakdown emit_ring_copy(LayoutContext& context, const Op& op, RingCopy copy);

/// Lays out the copy of a value into its stash. Any rearranging beforehand is priced by `batch`.
Breakdown lay_out_stash(LayoutContext& context, TransferBatch& batch, const Op& op);

/// Lays out the copy of a value out of its stash.
Breakdown lay_out_restore(LayoutContext& context, const Op& op);

}  // namespace tilesim::compiler
