#include "sim/report/user_families.hpp"

#include "sim/report/report.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {

TEST_CASE("The users of memory that only their layer tells apart are listed together", "[report]") {
  const std::vector<MemoryUser> users{{"net/0/y (partials)", Bytes(500)},
                                      {"net/0/ff/0/w", Bytes(300)},
                                      {"net/11/ff/0/w", Bytes(300)},
                                      {"layers.0.bias", Bytes(20)},
                                      {"layers.1.bias", Bytes(10)}};
  CHECK(report::memory_users_text(users) ==
        "net/*/ff/*/w (2 tensors) 600 B, net/0/y (partials) 500 B, layers.*.bias (2 tensors) 30 B");
}

TEST_CASE("A number within a word of a name makes no family", "[report]") {
  const std::vector<MemoryUser> users{
      {"fc1/w", Bytes(4)}, {"fc2/w", Bytes(3)}, {"1x1/w", Bytes(2)}, {"3x3/w", Bytes(1)}};
  CHECK(report::user_families(users).size() == users.size());
}

}  // namespace tilesim
