#pragma once

#include "sim/input/arithmetic.hpp"

/// The arithmetic that a study does on each point's figures.
namespace tilesim::study {

struct Formula {
  std::string name;  ///< Its key in the study. A column's is its heading.
  std::string path;  ///< Its whole path of keys, for messages.
  Origin origin;
  std::string text;
  input::Arithmetic arithmetic;
};

/// The figure by which a search ranks points.
struct Objective {
  Formula formula;
  bool is_maximized = false;
};

enum class Relation : std::uint8_t { AtMost, AtLeast, Equal, Unequal, Below, Above };

/// A comparison that must hold. If only one side has names, it is the left one.
struct Constraint {
  std::string text;
  Formula left;
  Relation relation{};
  Formula right;

  bool holds(double left_value, double right_value) const;

  /// The signed violation, from -1 to 1, relative to the sizes of the two sides. It is at most 0 if
  /// the constraint holds.
  double excess(double left_value, double right_value) const;

  bool is_upper_limit() const {
    return relation == Relation::AtMost || relation == Relation::Below;
  }
  bool is_lower_limit() const {
    return relation == Relation::AtLeast || relation == Relation::Above;
  }
};

Formula read_formula(const input::Field& field);

/// Reads `minimize` or `maximize`, if the study has one.
std::optional<Objective> read_objective(const input::Field& study);

/// Reads `subject_to`: comparisons, in a list or joined by `&&`.
std::vector<Constraint> read_constraints(const input::Field& field);

}  // namespace tilesim::study
