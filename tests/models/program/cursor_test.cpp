#include "models/program/cursor.hpp"

#include "tests/support/rig.hpp"

namespace tilesim {

TEST_CASE("A cursor walks loops and calls in order", "[program]") {
  Rig rig(gc200_with(1));
  Builder& builder = rig.builder;
  const FunctionId function = builder.define([&] { builder.barrier("0"); });
  builder.repeat(0, [&] { builder.barrier("1"); });
  builder.repeat(
      2,
      [&] {
        builder.repeat(2, [&] { builder.call(function); });
        builder.barrier("2");
      },
      true);
  builder.call(function);
  const Program program = rig.finish();

  Counts statements;
  Counts iterations;
  Cursor cursor(program);
  while (const std::optional<StatementId> statement = cursor.next()) {
    statements.push_back(index(*statement));
    iterations.push_back(cursor.varying_iteration().value_or(-1));
  }
  CHECK(statements == Counts{0, 0, 2, 0, 0, 2, 0});
  CHECK(iterations == Counts{0, 0, 0, 1, 1, 1, -1});
}

}  // namespace tilesim
