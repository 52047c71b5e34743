#pragma once

#include <array>
#include <string>

#include "models/compiler/planners/reduction/columns.hpp"

namespace tilesim::compiler::reduction {

/// Brings a reduction's scale to the tiles that apply it.
class ScaleSource {
 public:
  ScaleSource() = default;
  explicit ScaleSource(double constant) : m_constant(constant) {}
  explicit ScaleSource(const PlanTensor& tensor);

  /// The scale's variable on a tile, if there is a scale. Call it once for each tile, since it
  /// may add a variable and a move.
  std::optional<VariableId> on(TileId tile, PlanBuilder& builder, std::vector<Copy>& moves) const;

 private:
  std::optional<double> m_constant;
  std::optional<Region> m_tensor;
};

struct StageSetup {
  std::string name;
  kernels::ReduceFunction function{};
  ElementType input{};
  ElementType partials{};  ///< The type of results between a tile's two compute sets.
  ElementType output{};
  Count quota = 0;
  bool is_first = false;     ///< The stage reads the input tensor in place.
  bool cut_columns = false;  ///< See `SharingRules`.
  ScaleSource scale{};
  bool update = false;
};

/// Collects the rounds of one stage. It has one compute set, or two with a local sync between them.
class Stage {
 public:
  Stage(PlanBuilder& builder, StageSetup setup);

  /// Copies that must precede the vertices.
  std::vector<Copy>& moves() { return m_rounds.front().moves; }

  /// Adds the vertices that reduce one tile's regions. Call it once for each tile.
  void reduce_on(TileId tile, std::vector<kernels::ReductionRegion> regions);

  /// Appends the stage's rounds to `rounds`.
  void finish(std::vector<Round>& rounds) &&;

 private:
  PlanBuilder& m_builder;
  StageSetup m_setup;
  std::array<Round, 2> m_rounds;
  std::vector<Copy> m_scale_moves;
};

}  // namespace tilesim::compiler::reduction
