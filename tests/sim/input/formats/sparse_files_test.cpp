#include "sim/input/formats/sparse_files.hpp"

#include "tests/support/scratch.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {
namespace {

using Entries = std::vector<SparseMatrix::Entry>;

Entries entries_of(const std::string& text, const std::string& name = "w.mtx") {
  const Scratch scratch;
  return read_sparse_matrix(scratch.write(name, text), {}).entries;
}

std::string banner(const std::string& kind) {
  return "%%MatrixMarket matrix " + kind + "\n";
}

}  // namespace

TEST_CASE("Matrix Market is read as it is found", "[formats]") {
  const Entries wanted{{0, 1, -0.25}, {1, 0, 0}, {1, 2, 3}};
  CHECK(entries_of(banner("coordinate real general") +
                   "%%Other\n% note\n\n 2 3 4\n2 3 1\n1\t2 -.25\n2 1 0\n2 3 +2e0") == wanted);
  CHECK(entries_of("\xEF\xBB\xBF%%matrixmarket MATRIX Coordinate Real General\r\n2 3 3\r\n1 2 "
                   "-0.25\r\n2 1 0\r\n2 3 3\r\n\r\n") == wanted);
  CHECK(entries_of("2 3 3\n1 2 -0.25\n2 1 0\n2 3 3\n") == wanted);
  CHECK(entries_of(banner("coordinate real general") + "2 3 0\n").empty());
  CHECK(entries_of(banner("array integer general") + "2 2\n1\n2\n0\n4\n") ==
        Entries{{0, 0, 1}, {1, 0, 2}, {1, 1, 4}});
}

TEST_CASE("Symmetric kinds are mirrored", "[formats]") {
  CHECK(entries_of(banner("coordinate pattern symmetric") + "2 2 3\n1 1\n2 1\n1 2\n") ==
        Entries{{0, 0, 1}, {0, 1, 1}, {1, 0, 1}});
  CHECK(entries_of(banner("coordinate real skew-symmetric") + "2 2 1\n2 1 5\n") ==
        Entries{{0, 1, -5}, {1, 0, 5}});
  CHECK(entries_of(banner("array real symmetric") + "2 2\n1\n2\n3\n") ==
        Entries{{0, 0, 1}, {0, 1, 2}, {1, 0, 2}, {1, 1, 3}});
  CHECK(entries_of(banner("array real skew-symmetric") + "2 2\n7\n") ==
        Entries{{0, 1, -7}, {1, 0, 7}});
}

TEST_CASE("A malformed Matrix Market file is refused with its line", "[formats]") {
  const auto [body, message] = GENERATE(table<std::string, std::string>({
      {"2 2 1\n0 1 1\n", "w.mtx:3: an index is 0"},
      {"2 2 1\n1 3 1\n", "w.mtx:3: the column is 3"},
      {"2 2 1\n1 1 0,5\n", "w.mtx:3: \"0,5\" is not a number"},
      {"2 2 1\n1 1\n", "w.mtx:3: this entry has 2 fields"},
      {"2 2 2\n1 1 1\n", "w.mtx:3: the file ends after 1 of its 2"},
      {"2 2 1\n1 1 1\n2 2 1\n", "w.mtx:4: there are more entries"},
      {"2 2\n", "w.mtx:2: the line of sizes"},
      {"99999999999 2 1\n", "w.mtx:2: the number of rows"},
  }));
  CHECK_THROWS_WITH(entries_of(banner("coordinate real general") + body), Contains(message));
  CHECK_THROWS_WITH(entries_of(banner("coordinate complex general")),
                    Contains("w.mtx:1") && Contains("complex"));
}

TEST_CASE("DLMC files may have empty rows, or nothing at all", "[formats]") {
  CHECK(entries_of("3, 8, 3\r\n0 2 2 3 \r\n0 7 5 \r\n", "w.smtx") ==
        Entries{{0, 0, 1}, {0, 7, 1}, {2, 5, 1}});
  CHECK(entries_of("2, 8, 0\n0 0 0 \n\n", "w.smtx").empty());
  CHECK_THROWS_WITH(entries_of("2, 8, 2\n0 3 2\n0 1\n", "w.smtx"),
                    Contains("w.smtx:2: a row offset is 3"));
  CHECK_THROWS_WITH(entries_of("2, 8, 2\n0 1 2\n0 8\n", "w.smtx"),
                    Contains("w.smtx:3: a column is 8"));
  CHECK_THROWS_WITH(entries_of("2, 8, 2\n0 1 2\n0\n", "w.smtx"),
                    Contains("w.smtx:3: there should be 2"));
  CHECK_THROWS_WITH(entries_of("", "w.mtx.gz"), Contains("unpacked"));
}

}  // namespace tilesim
