#pragma once

#include "models/compiler/builder/builder.hpp"
#include "models/compiler/planners/estimate.hpp"
#include "models/kernels/pointwise.hpp"

namespace tilesim::pointwise {

struct Input {
  TensorType type;
  SharedLayout layout{};     ///< Null if the planner may choose.
  bool is_last_use = false;  ///< Nothing needs it afterwards.
};

struct Request {
  PointwiseFunction function{};
  TensorType output;
  std::vector<Input> inputs;  ///< They broadcast to the output's shape.
  std::array<double, 2> constants{};
};

/// Each tile computes the elements that it holds of one input, the anchor.
struct Plan {
  PointwiseKernel kernel;
  SharedLayout output;
  /// Where each input should lie beforehand.
  std::vector<SharedLayout> inputs;
  /// For an input that is broadcast, what each tile fetches of it. Otherwise null.
  std::vector<SharedLayout> fetched;
  /// Per input and piece of the output: the piece that feeds it, of `fetched` or else of `inputs`.
  std::vector<std::vector<Count>> feeds;
  std::optional<std::size_t> overwritten;  ///< The input that becomes the output.
};

Plan plan(const Request& request, TileSet tiles);

struct PhaseNames {
  std::string broadcast;
  std::string compute;
};

/// Adds the plan's price to an estimate.
void add_estimate(Estimate& estimate, const Plan& plan, const PhaseNames& phases,
                  const Machine& machine);

/// `inputs` lie as the plan wants. The result takes the storage, unless it overwrites an input.
Tensor lower(const Plan& plan, std::span<const Tensor> inputs, const PhaseNames& phases,
             StorageId storage, Builder& builder);

}  // namespace tilesim::pointwise
