#include "models/compiler/ir/multi_transfer.hpp"

#include "tests/support/testing.hpp"

namespace tilesim {
namespace {

Descriptor load_of(Medium medium, Count resource, Count inputs = 1) {
  return {Direction::In, medium, {resource, {}}, {}, inputs, true};
}

Descriptor store_of(Medium medium, Count resource, Count inputs = 1) {
  return {Direction::Out, medium, {resource, {}}, {}, inputs};
}

MultiTransfer exchange_of(std::initializer_list<Descriptor> descriptors) {
  MultiTransfer exchange;
  for (const Descriptor& descriptor : descriptors) {
    exchange.add(descriptor);
  }
  return exchange;
}

}  // namespace

TEST_CASE("An operand of a multi-exchange is one of a descriptor's", "[ir]") {
  const MultiTransfer exchange =
      exchange_of({store_of(Medium::Remote, 0, 2), load_of(Medium::Host, 1),
                   load_of(Medium::Remote, 2, 2), store_of(Medium::Host, 3)});
  CHECK(exchange.input(4) == MultiTransfer::Operand{2, 1});
  CHECK(exchange.output(1) == MultiTransfer::Operand{2, 0});
  CHECK_THROWS(exchange.input(6));
  for (Count input = 0; input < 6; ++input) {
    CHECK(exchange.modifies(input) == (input == 2 || input == 3));
  }
  CHECK(exchange.aliased_input(0) == 2);
  CHECK(exchange.aliased_input(1) == 3);

  const auto groups = exchange.sharding_groups();
  REQUIRE(groups.size() == 4);
  CHECK(groups[2].inputs == Counts{3});
  CHECK(groups[2].outputs == Counts{1});
}

TEST_CASE("A load that is not in place leaves its target alone", "[ir]") {
  Descriptor load = load_of(Medium::Remote, 0);
  load.in_place = false;
  CHECK_FALSE(exchange_of({load}).modifies(0));
  CHECK_FALSE(exchange_of({load}).aliased_input(0));
}

TEST_CASE("Only remote loads are without a side effect", "[ir]") {
  const Descriptor remote = load_of(Medium::Remote, 0);
  CHECK_FALSE(exchange_of({remote, load_of(Medium::Remote, 1)}).has_side_effect());
  CHECK(exchange_of({remote, load_of(Medium::Host, 1)}).has_side_effect());
  CHECK(exchange_of({remote, store_of(Medium::Remote, 1)}).has_side_effect());
}

TEST_CASE("Each load has its own replica equality", "[ir]") {
  Descriptor broadcast = load_of(Medium::Host, 0);
  broadcast.is_uniform = true;
  CHECK(exchange_of({broadcast, load_of(Medium::Host, 1)}).replica_equality({false, true}) ==
        std::vector<bool>{true, false});

  Descriptor weight = load_of(Medium::Remote, 0, 2);
  weight.is_uniform = true;
  CHECK(exchange_of({weight, weight}).replica_equality({true, true, true, false}) ==
        std::vector<bool>{true, false});
}

TEST_CASE("A segment ends where a pad is needed again", "[ir]") {
  constexpr Medium remote = Medium::Remote;
  const MultiTransfer exchange =
      exchange_of({load_of(remote, 0), store_of(remote, 0), load_of(remote, 1), load_of(remote, 0),
                   store_of(remote, 1)});
  CHECK(exchange.segments() == std::vector<Interval>{{0, 3}, {3, 5}});
  CHECK(exchange.staging_buffers() == Counts{0, 1, 2, 0, 3});
}

}  // namespace tilesim
