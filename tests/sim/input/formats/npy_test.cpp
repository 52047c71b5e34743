#include "sim/input/formats/npy.hpp"

#include <fmt/format.h>

#include "tests/support/jobs.hpp"
#include "tests/support/scratch.hpp"

namespace tilesim {
namespace {

using namespace std::string_literals;

std::string npy_file(const std::string& type, const std::string& shape, const std::string& data,
                     bool fortran = false, char version = 1) {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}}}\n",
                                         type, fortran ? "True" : "False", shape);
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return "\x93NUMPY"s + version + '\0' + length + header + data;
}

Numbers read_back(const std::string& file, ElementType type = ElementType::Float) {
  const Scratch scratch;
  return numbers_of(read_npy(scratch.write("x.npy", file), Origin::of("w.yaml", 7), type));
}

}  // namespace

TEST_CASE("Any byte order, axis order and real type is read", "[formats]") {
  CHECK(read_back(npy_file("<i2", "(2,)", "\x01\x02\xFF\xFF")) == Numbers{513, -1});
  CHECK(read_back(npy_file(">u2", "(2,)", "\x01\x02\xFF\xFF")) == Numbers{258, 65535});
  CHECK(read_back(npy_file("<f2", "()", "\x00\x3E"s, false, 2)) == Numbers{1.5});
  CHECK(read_back(npy_file(">f8", "(1,)", "\xC0\x04\0\0\0\0\0\0"s, false, 3)) == Numbers{-2.5});
  CHECK(read_back(npy_file("|b1", "(2,)", "\1\0"s), ElementType::Bool) == Numbers{1, 0});
  CHECK(read_back(npy_file("|u1", "(2, 3)", "\1\4\2\5\3\6", true)) == Numbers{1, 2, 3, 4, 5, 6});
}

TEST_CASE("A file that is no array of real numbers says why", "[formats]") {
  CHECK_THROWS_WITH(read_back("PK\3\4 a zip"), Contains("w.yaml:7") && Contains(".npz"));
  CHECK_THROWS_WITH(read_back(npy_file("<f4", "(3,)", "1234")), Contains("cut short"));
  CHECK_THROWS_WITH(read_back(npy_file("<c8", "(1,)", "12345678")), Contains("not real numbers"));
  CHECK_THROWS_WITH(read_back(npy_file("<f4", "(x,)", "1234")), Contains("damaged header"));
  CHECK_THROWS_WITH(read_back(npy_file("|i1", "(1,)", "\xFF"), ElementType::Unsigned),
                    Contains("holds -1"));
}

TEST_CASE("A written array reads back", "[formats]") {
  using enum ElementType;
  const TensorType type{{3, 5}, GENERATE(Float, Half, Fp8, Int, Unsigned, Bool)};
  const Array array = Array::random(type, RandomKey(1));
  CHECK(read_back(to_npy(array), type.element) == numbers_of(array));
}

}  // namespace tilesim
