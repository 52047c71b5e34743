#pragma once

#include <memory>
#include <optional>

#include "models/program/vertex.hpp"

namespace tilesim::kernels {

/// Sets consecutive elements to one value.
struct FillTask {
  Region output;
  ElementType type{};
  double value = 0;
};

/// Computes output = [output +] [scale *] input [squared], over consecutive elements. With none of
/// the optional terms, it is a cast.
struct ExpressionTask {
  Region input;
  Region output;
  ElementType input_type{};
  ElementType output_type{};
  bool square = false;
  std::optional<VariableId> scale{};
  bool update = false;
  bool is_of_partials =
      /// The cast replaces the reduction of a product whose sum is not split, and is timed as a
      /// reduction.
      false;

  bool is_cast() const { return !square && !scale && !update; }
};

std::unique_ptr<Vertex> make_vertex(FillTask task);
std::unique_ptr<Vertex> make_vertex(ExpressionTask task);

}  // namespace tilesim::kernels
