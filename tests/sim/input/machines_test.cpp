#include "sim/input/machines.hpp"

#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("The built-in machines have their published figures", "[input]") {
  const Machine gc2 = load_machine("gc2").machine;
  CHECK(gc2.tile.memory * gc2.tiles == Bytes(304) * (1 << 20));
  const Machine bow = load_machine("bow").machine;
  CHECK(bow.tile.memory * bow.tiles == Bytes(897) * (1 << 20));
  CHECK(bow.clock == Hertz(1'850'000'000));
  CHECK(load_machine("c600").machine.remote.bandwidth == BytesPerSecond(0));
  CHECK_THROWS_WITH(load_machine("gc20O"), Contains("'gc200'"));
}

TEST_CASE("A machine extends another, by a path from its own file", "[input]") {
  const Scratch scratch;
  scratch.write("base/small.yaml", "extends: bow\ntiles: 64\ntile: {workers: 4}");
  const std::string path = scratch.write("wide.yaml", "extends: base/small.yaml\ntiles: 32");
  const Machine wide = load_machine(path).machine;
  CHECK(wide.tiles == 32);
  CHECK(wide.tile.workers == 4);
  CHECK(wide.clock == Hertz(1'850'000'000));
  CHECK(load_machine(path, std::array{Override::parse("machine.tiles=8")}).machine.tiles == 8);
  CHECK(load_machine(path, std::array{Override::parse("machine.tiles=null")}).machine.tiles == 64);
  CHECK_THROWS_WITH(load_machine(scratch.write("loop.yaml", "extends: loop.yaml")),
                    Contains("extends itself"));
}

TEST_CASE("A gateway's rate follows its chips', unless it is given", "[input]") {
  const auto of_gateway = [](const Strings& overrides) {
    return job_of("ops: [{name: y, op: exchange, pattern: gather, bytes: 4}]", overrides)
        .machine.remote.gateway_bandwidth;
  };
  CHECK(of_gateway({"machine.remote.bandwidth=7.1 GB/s"}) == of_gateway({}));
  CHECK(of_gateway({"machine.remote.bandwidth=10 B/s"}) == BytesPerSecond(20));
  CHECK(of_gateway({"machine.remote={bandwidth: 10 B/s, gateway_bandwidth: 15 B/s}"}) ==
        BytesPerSecond(15));
  CHECK_THROWS_WITH(of_gateway({"machine.remote.gateway_bandwidth=0 B/s"}),
                    Contains("nothing could pass"));
}

}  // namespace tilesim
