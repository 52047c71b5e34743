#include "sim/input/settings/quantity.hpp"

#include "tests/support/testing.hpp"

namespace tilesim {
namespace {

Count quantity(const std::string& text, Dimension dimension) {
  const Setting setting{Setting::Kind::Scalar, Origin::of("m.yaml", 4), "key", text, {}};
  return read_quantity({setting, "key"}, dimension, {});
}

}  // namespace

TEST_CASE("Units are read exactly", "[settings]") {
  using enum Dimension;
  CHECK(quantity("624 KiB", Size) == 638'976);
  CHECK(quantity("1MB", Size) == 1'000'000);
  CHECK(quantity("100", Size) == 100);
  CHECK(quantity("1.33\u00a0GHz", Frequency) == 1'330'000'000);
  CHECK(quantity("0.5 µs", Time) == 500'000);
  CHECK(quantity("10 GB/s", Rate) == 8 * quantity("10 Gb/s", Rate));
}

TEST_CASE("A unit is never guessed", "[settings]") {
  using enum Dimension;
  CHECK_THROWS_WITH(quantity("10", Rate), Contains("m.yaml:4: key: 10 has no unit"));
  CHECK_THROWS_WITH(quantity("500", Time), Contains("no unit"));
  CHECK_THROWS_WITH(quantity("10 GHz", Size), Contains("not a unit"));
  CHECK_THROWS_WITH(quantity("624kb", Size), Contains("not a unit"));
  CHECK_THROWS_WITH(quantity("1,5 GHz", Frequency), Contains("plain number"));
  CHECK_THROWS_WITH(quantity("1e30 B", Size), Contains("out of range"));
  CHECK_THROWS_WITH(quantity("2.5", Plain), Contains("whole number"));
}

TEST_CASE("A written quantity reads back", "[settings]") {
  using enum Dimension;
  FOR_SEEDS(dice, 50);
  const Dimension dimension = dice.among({Plain, Size, Frequency, Rate, Time});
  const Count value = dice.between(0, 9999) * dice.among<Count>({1, 1000, 1024, 1 << 30});
  CHECK(quantity(write_quantity(value, dimension), dimension) == value);
}

}  // namespace tilesim
