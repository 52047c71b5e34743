#include "models/compiler/builder/rearrange.hpp"

#include "models/tensor/views.hpp"
#include "tests/support/layouts.hpp"
#include "tests/support/rig.hpp"

namespace tilesim {

TEST_CASE("Rearranging carries every element, whatever the layouts", "[builder]") {
  using enum ElementType;
  FOR_SEEDS(dice, 300);
  Rig rig(gc200_with(dice.between(1, 6)));
  rig.machine.exchange.shortest_run = Bytes(dice.among({0, 64}));
  const TensorType type{random_shape(dice, 3, 12), dice.among({Float, Half, Fp8})};
  const Array values = Array::random(type, RandomKey(seed));
  Tensor from = rig.input(random_layout(dice, type.shape, rig.machine.tiles), values);
  Numbers wanted = numbers_of(values);
  if (dice.one_in(3)) {
    Shape twice = type.shape;
    twice.insert(twice.begin(), 2);
    from.layout = share(broadcast(*from.layout, twice));
    std::ranges::copy(numbers_of(values), std::back_inserter(wanted));
  }
  const Tensor to =
      rig.tensor(random_layout(dice, from.layout->shape, rig.machine.tiles), type.element);
  rearrange(rig.builder, from, to, "rearrange");
  CHECK(rig.run({to}).front() == wanted);
}

TEST_CASE("Rows become columns by way of squares", "[builder]") {
  Rig rig(gc200_with(300));
  const TensorType type{{300, 300}, ElementType::Half};
  const Layout rows = even_layout(type.shape, rig.machine.all_tiles());
  const Array values = Array::random(type, RandomKey(1));
  const Tensor to = rig.tensor(transposed(rows, Counts{1, 0}), type.element);
  rearrange(rig.builder, rig.input(rows, values), to, "rearrange");
  CHECK(rig.run({to}).front() == numbers_of(values));
  std::size_t messages = 0;
  for (const auto& action : rig.program.actions) {
    const auto* exchange = std::get_if<Exchange>(&action->content);
    messages += exchange != nullptr ? exchange->messages().size() : 0;
  }
  CHECK(messages <= 2 * 300 * 17);
}

TEST_CASE("Data that many tiles want are sent once, in one message", "[builder]") {
  Rig rig(gc200_with(64));
  const Layout source = sliced(row_major({8, 64}), 1, {0, 32});
  const Tensor from = rig.input(source, array_of({{8, 32}, ElementType::Float}));
  Layout copies{{8, 32}, {}, {}};
  for (Count receiver = 1; receiver < 64; ++receiver) {
    copies.buffers.push_back({tile(receiver), 256});
    copies.pieces.push_back(row_major({8, 32}).pieces.front());
    copies.pieces.back().buffer = receiver - 1;
  }
  rearrange(rig.builder, from, rig.tensor(copies, ElementType::Float), "rearrange");
  rig.run({});
  REQUIRE(rig.program.statements.size() == 1);
  CHECK(std::get<Exchange>(rig.program.actions.front()->content).messages().size() == 1);
  CHECK(rig.profile.counters.traffic == Traffic{Bytes(1024), Bytes(63) * 1024});
}

TEST_CASE("A row that is repeated on many tiles is sent once", "[builder]") {
  Rig rig(gc200_with(8));
  Tensor from = rig.input(row_major({16}), array_of({{16}, ElementType::Float}));
  from.layout = share(broadcast(*from.layout, {32, 16}));
  const Tensor to = rig.tensor(even_layout({32, 16}, rig.machine.all_tiles()), from.type);
  rearrange(rig.builder, from, to, "rearrange");
  CHECK(rig.run({to}).front().at(31 * 16 + 5) == 5);
  CHECK(rig.profile.counters.traffic == Traffic{Bytes(64), Bytes(7) * 64});
}

TEST_CASE("A misaligned half costs a copy, and data for its own tile no message", "[builder]") {
  const auto activities = [](Count first, Count receiver) {
    Rig rig(gc200_with(2));
    const Layout source = sliced(row_major({8}), 0, {first, first + 4});
    const Tensor from = rig.input(source, array_of({{4}, ElementType::Half}));
    rearrange(rig.builder, from, rig.tensor(row_major({4}, tile(receiver)), from.type), "move");
    std::vector<Activity> done;
    for (const Statement& statement : rig.finish().statements) {
      done.push_back(statement.activity);
    }
    return done;
  };
  CHECK(activities(2, 1) == std::vector{Activity::Exchange});
  CHECK(activities(1, 1) == std::vector{Activity::Rearranging, Activity::Exchange});
  CHECK(activities(2, 0) == std::vector{Activity::Rearranging});
}

}  // namespace tilesim
