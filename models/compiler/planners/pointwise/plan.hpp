#pragma once

#include "models/compiler/builder/builder.hpp"
#include "models/compiler/planners/planner.hpp"
#include "models/compiler/planners/tile_prices.hpp"
#include "models/kernels/pointwise.hpp"

namespace tilesim::compiler::pointwise {

struct Input {
  TensorType type;
  SharedLayout layout{};     ///< Null if the planner may choose.
  bool is_last_use = false;  ///< Nothing needs the input afterwards.
};

struct Request {
  kernels::PointwiseFunction function{};
  TensorType output;
  std::vector<Input> inputs;  ///< They broadcast to the output's shape.
  std::array<double, 2> constants{};
};

/// How a pointwise op is spread over tiles. The output follows the layout of one input, the anchor,
/// so that each tile computes the elements that it already holds.
struct Plan {
  kernels::PointwiseKernel kernel;
  SharedLayout output;
  /// The layout that each input must have before the op runs.
  std::vector<SharedLayout> inputs;
  /// For each broadcast input, the layout of the parts of it that the tiles fetch. Null for the
  /// other inputs.
  std::vector<SharedLayout> fetched;
  /// For each input and output piece, the index of the input piece that is read, in `fetched` or
  /// else in `inputs`.
  std::vector<std::vector<Count>> feeds;
  std::optional<std::size_t> overwritten;  ///< The input that becomes the output.
};

Plan plan(const Request& request, TileSet tiles);

/// The layouts of an op that consists of this plan.
OpLayouts layouts_of(const Plan& plan);

struct PhaseNames {
  std::string broadcast;
  std::string compute;
};

/// Adds the plan's price to an estimate.
void add_estimate(Estimate& estimate, const Plan& plan, const PhaseNames& phases,
                  const Machine& machine, CostModel model = CostModel::Vendor);

/// The price of casting one run of elements, worked out ahead for a search that asks many times.
class CastPrice {
 public:
  CastPrice(ElementType from, ElementType to, const TilePrices& tile);

  /// The cycles to produce `made` bytes of the new type.
  Cycles cycles(Bytes made, const TilePrices& tile) const;
  /// The bytes that the same elements take before the cast.
  Bytes bytes_before(Bytes made) const { return bytes_of(m_from, made.count() / size_of(m_to)); }

 private:
  ElementType m_from;
  ElementType m_to;
  Count m_lanes;
  Count m_entry;  ///< In worker cycles.
  Count m_per_vector;
};

/// The estimated worker cycles that a kernel's loop takes for each vector.
Count cycles_per_vector(const kernels::PointwiseKernel& kernel, const Machine& machine);

/// A layout that spreads a tensor over all the tiles, if that saves more work than the move costs.
/// Otherwise the given layout, which may be null. The work is `cycles_per_vector` worker cycles for
/// each vector.
SharedLayout spread_if_quicker(const SharedLayout& layout, ElementType type,
                               Count cycles_per_vector, const PlanTarget& target);

/// Emits the op. `inputs` must have the plan's layouts. The result is allocated in `storage`,
/// unless it overwrites an input.
Tensor lower(const Plan& plan, std::span<const Tensor> inputs, const PhaseNames& phases,
             StorageId storage, Builder& builder);

/// The two steps of `lower`. The first emits the broadcasts, and returns the output and then the
/// inputs, on the tiles that use them. The second gives one vertex for each of those tiles.
std::vector<Tensor> fetch_operands(const Plan& plan, std::span<const Tensor> inputs,
                                   const PhaseNames& phases, StorageId storage, Builder& builder);
std::vector<Launch> launches_of(const Plan& plan, std::span<const Tensor> operands);

}  // namespace tilesim::compiler::pointwise
