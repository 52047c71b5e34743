#pragma once

#include "tests/support/testing.hpp"

namespace tilesim {

/// Writes a random workload. Every value is a square matrix of one size, so that any op can follow
/// any other.
class GraphWriter {
 public:
  explicit GraphWriter(Dice& dice) : m_dice(dice), m_side(dice.between(2, 40)) {}

  /// Returns the workload. Its ops are v0, v1 and so on, and read only those before them.
  std::string write();
  /// The same with one more op, `end`, which `random_supplies` connects. It may also have
  /// expansions, whose equal rows leave too wide a tolerance for `write`.
  std::string write_with_end();

  Count ops() const { return m_count; }
  Count side() const { return m_side; }
  const std::string& last() const { return m_squares.back(); }

 private:
  std::string any();
  std::string add(const std::string& kind, const Strings& inputs, const std::string& keys = "");
  std::string add_expansion();
  std::string add_square();

  Dice& m_dice;
  Count m_side;
  Strings m_squares;
  std::string m_ops;
  Count m_count = 0;
  bool m_expands = false;
};

/// Random overrides for where the tensors and outputs are kept, with an output that depends on a
/// batch.
Strings random_supplies(Dice& dice, const GraphWriter& writer);

/// Settings that may change when and where things run, but no value.
Strings random_arrangement(Dice& dice, const GraphWriter& writer);

/// Random supplies and a random arrangement, with the ops' memory sometimes counted separately.
Strings random_memory_settings(Dice& dice, const GraphWriter& writer);

}  // namespace tilesim
