#include "sim/input/formats/csv.hpp"

#include "tests/support/scratch.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {
namespace {

std::vector<CsvRow> rows_of(const std::string& text) {
  const Scratch scratch;
  return read_csv(scratch.write("t.csv", text), {},
                  [](const CsvRow& row) { return row.cells.front().starts_with("name"); })
      .rows;
}

}  // namespace

TEST_CASE("A table reads the same however it was saved", "[formats]") {
  const auto [text, line] = GENERATE(table<std::string, int>({
      {"name,n\n\"a, b\",4\n", 2},
      {"\ufeffname,n\r\n\"a, b\",4", 2},
      {"name,n\r\"a, b\",4\r", 2},
      {"sep=;\nname;n\na, b;4\n", 3},
      {"name\tn\na, b\t4\n", 2},
      {"\"My\nlayers\",,\r\n\r\n name , n ,\r\n,,\r\n\"a, b\",4\u00a0,\r\n", 6},
  }));
  const std::vector<CsvRow> rows = rows_of(text);
  REQUIRE(rows.size() == 2);
  CHECK(rows[0].cells == Strings{"name", "n"});
  CHECK(rows[1].cells == Strings{"a, b", "4"});
  CHECK(rows[1].origin.line == line);
}

TEST_CASE("A table in UTF-16 is refused as that", "[formats]") {
  CHECK_THROWS_WITH(rows_of(std::string("\xff\xfen\0a\0", 6)), Contains("save it as CSV UTF-8"));
}

}  // namespace tilesim
