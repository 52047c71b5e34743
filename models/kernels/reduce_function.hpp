#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "models/program/tile_memory.hpp"

namespace tilesim::kernels {

enum class ReduceFunction : std::uint8_t { Add, SquareAdd, LogAdd, Mul, Max, Min, And, Or };

inline constexpr auto reduce_function_names = std::to_array<std::string_view>(
    {"add", "square_add", "log_add", "mul", "max", "min", "and", "or"});

/// Whether a function is a sum, for which the tile has accumulating instructions.
constexpr bool is_sum(ReduceFunction function) {
  return function == ReduceFunction::Add || function == ReduceFunction::SquareAdd;
}

constexpr bool is_extreme(ReduceFunction function) {
  return function == ReduceFunction::Max || function == ReduceFunction::Min;
}

/// The function that combines the partials of `function`. Only the raw input is squared.
constexpr ReduceFunction on_partials(ReduceFunction function) {
  return function == ReduceFunction::SquareAdd ? ReduceFunction::Add : function;
}

/// The identity of a function: its result for no input.
double identity_of(ReduceFunction function, ElementType type);

struct ReduceParameters {
  ReduceFunction function{};
  ElementType input{};
  ElementType output{};
  std::optional<VariableId> scale{};  ///< One float.
  bool update = false;
};

/// A vertex's arithmetic: floating types accumulate in float, and integers wrap.
class Reducer {
 public:
  Reducer(const ReduceParameters& parameters, TileMemory& memory, VariableId output);

  double start() const { return m_start; }
  double combine(double so_far, double value) const;

  /// Combines each result with the matching element of the row that starts at `first`.
  void combine_row(std::span<double> results, const Elements& input, Count first) const;

  /// Scales, updates and stores one result.
  void store(Count position, double result) const;

 private:
  ReduceParameters m_parameters;
  Elements m_output;
  std::optional<double> m_scale;
  double m_start;
};

}  // namespace tilesim::kernels
