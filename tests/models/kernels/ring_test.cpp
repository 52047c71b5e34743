#include "models/kernels/ring.hpp"

#include <map>

#include "tests/support/rig.hpp"

namespace tilesim {
namespace {

/// A ring of single floats on one tile, with a counter for each kind of access.
class RingRig {
 public:
  explicit RingRig(Count slots) {
    for (Count slot = 0; slot < slots; ++slot) {
      m_slots.push_back(variable_of(holding(-1)));
    }
  }

  /// Runs a vertex on a new working buffer that holds `value`.
  void access(RingAccess access, double value) {
    m_buffers.push_back(holding(value));
    if (!m_counters.contains(access)) {
      m_counters.emplace(access, variable_of(holding(0)));
    }
    const RingBuffer buffer{1, variable_of(m_buffers.back()), m_slots};
    m_rig.launch(0, std::make_unique<RingVertex>(access, ElementType::Float, std::vector{buffer},
                                                 m_counters.at(access)));
  }

  /// What each working buffer holds in the end.
  Numbers run() {
    Numbers values;
    for (const Numbers& buffer : m_rig.run(m_buffers)) {
      values.push_back(buffer.front());
    }
    return values;
  }

 private:
  Tensor holding(double value) {
    return m_rig.input(row_major({1}), array_of({{1}, ElementType::Float}, {value}));
  }
  static VariableId variable_of(const Tensor& tensor) { return tensor.variables[0]; }

  Rig m_rig{gc200_with(1)};
  std::vector<VariableId> m_slots;
  std::map<RingAccess, VariableId> m_counters;
  std::vector<Tensor> m_buffers;
};

Count clocks_of_ring(RingAccess access, Count floats) {
  std::vector<Launch> launches(1);
  const RingBuffer buffer{floats, VariableId{0}, {VariableId{1}, VariableId{2}}};
  launches.front().vertex =
      std::make_unique<RingVertex>(access, ElementType::Float, std::vector{buffer}, VariableId{3});
  return compute_set_cycles(launches, gc200_with(1).tile).count();
}

}  // namespace

TEST_CASE("A ring gives back what was stored, oldest first, as its counters wrap", "[kernels]") {
  RingRig ring(2);
  ring.access(RingAccess::Store, 1);
  for (const double value : {2, 3, 4}) {
    ring.access(RingAccess::Store, value);
    ring.access(RingAccess::Load, 0);
  }
  CHECK(ring.run() == Numbers{1, 2, 1, 3, 2, 4, 3});
}

TEST_CASE("Swapping with a ring delays a value by as many turns as it has slots", "[kernels]") {
  RingRig ring(3);
  for (const double value : {1, 2, 3, 4, 5}) {
    ring.access(RingAccess::Swap, value);
  }
  CHECK(ring.run() == Numbers{-1, -1, -1, 1, 2});
}

TEST_CASE("A ring copies 8 bytes a cycle, and swaps half as many", "[kernels]") {
  const auto [access, clocks] = GENERATE(table<RingAccess, Count>(
      {{RingAccess::Store, 600}, {RingAccess::Load, 600}, {RingAccess::Swap, 1200}}));
  CHECK(clocks_of_ring(access, 2400) - clocks_of_ring(access, 1200) == clocks);
}

}  // namespace tilesim
