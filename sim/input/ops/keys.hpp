#pragma once

#include "models/compiler/ops/search_options.hpp"
#include "models/program/replica_group.hpp"
#include "sim/input/ops/op_kind.hpp"

namespace tilesim::input {

/// Readers of keys that several ops have.

/// An axis of the shape. Negative ones count from the end.
Count read_axis(const Field& field, const Shape& shape);

/// The op's `axis`, or else `usual`. Both may count from the end.
Count read_axis_key(const Field& op, const Shape& shape, Count usual = 0);

/// Reads a shape, and refuses one that is past the limits.
Shape read_sizes(const Field& field, Count largest = INT64_MAX);

/// An op's `partition`, if it has one. `axes` names the three splits, for messages.
std::optional<std::array<Count, 3>> read_partition(const Field& op, std::string_view axes);
Count read_plan_rank(const Field& op);
std::optional<compiler::CostModel> read_cost_model(const Field& keys,
                                                   std::optional<compiler::CostModel> inherited);

/// The `cost_model` of the op, or else of the run, or else the vendor's.
compiler::CostModel read_cost_model_or_vendor(const Field& op,
                                              const compiler::OpDefaults& defaults);
/// Reads the keys that a run and an op both take. Their defaults come from `inherited`.
compiler::OpDefaults read_op_options(const Field& keys, compiler::OpDefaults inherited);

/// The options of a product's or a convolution's search, but for its partition.
compiler::SearchOptions search_options(const Field& op, const compiler::OpDefaults& options);

ReplicaGroup read_replica_group(const Field& field, Count replicas);

std::optional<ElementType> read_type(const Field& op, std::string_view key);
bool read_flag(const Field& op, std::string_view key, bool usual = false);

}  // namespace tilesim::input
