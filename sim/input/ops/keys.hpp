#pragma once

#include "models/compiler/ops/search_options.hpp"
#include "models/program/replica_group.hpp"
#include "sim/input/ops/op_kind.hpp"

namespace tilesim::input {

/// Keys that several ops have.

/// An axis of the shape. Negative ones count from the end.
Count read_axis(const Field& field, const Shape& shape);

/// The op's `axis`, or else `usual`, which may count from the end.
Count read_axis_key(const Field& op, const Shape& shape, Count usual = 0);

/// A shape, within the limits.
Shape read_sizes(const Field& field, Count largest = INT64_MAX);

/// The keys of a planner. `axes` names what a partition splits.
std::optional<std::array<Count, 3>> read_partition(const Field& op, std::string_view axes);
Count read_plan_rank(const Field& op);
std::optional<compiler::CostModel> read_cost_model(const Field& keys,
                                                   std::optional<compiler::CostModel> inherited);

/// The model of an op that keeps the vendor's, unless it or the run says otherwise.
compiler::CostModel read_cost_model_or_vendor(const Field& op,
                                              const compiler::OpDefaults& defaults);
/// The keys that a run and an op both take, each with `inherited` as its default.
compiler::OpDefaults read_op_options(const Field& keys, compiler::OpDefaults inherited);

/// The options of a product's or a convolution's search, but for its partition.
compiler::SearchOptions search_options(const Field& op, const compiler::OpDefaults& options);

ReplicaGroup read_replica_group(const Field& field, Count replicas);

std::optional<ElementType> read_type(const Field& op, std::string_view key);
bool read_flag(const Field& op, std::string_view key, bool usual = false);

}  // namespace tilesim::input
