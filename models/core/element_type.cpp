#include "models/core/element_type.hpp"

#include <array>
#include <limits>

namespace tilesim {
namespace {

struct TypeFacts {
  std::string_view name;
  ValueRange range;
};

template <class Number>
constexpr ValueRange native_range{std::numeric_limits<Number>::lowest(),
                                  std::numeric_limits<Number>::max()};

constexpr double largest_half = 65504;
constexpr double largest_fp8 = 240;
constexpr double largest_bfloat16 = 0x1.fep127;
constexpr double largest_exact_integer = 0x1p53 - 1;

/// One row for each ElementType, in its order.
constexpr auto type_facts = std::to_array<TypeFacts>({
    {"float", native_range<float>},
    {"half", {-largest_half, largest_half}},
    {"fp8", {-largest_fp8, largest_fp8}},
    {"int", native_range<std::int32_t>},
    {"unsigned", native_range<std::uint32_t>},
    {"bool", {0, 1}},
    {"bfloat16", {-largest_bfloat16, largest_bfloat16}},
    {"int8", native_range<std::int8_t>},
    {"uint8", native_range<std::uint8_t>},
    {"int16", native_range<std::int16_t>},
    {"uint16", native_range<std::uint16_t>},
    {"int64", {-largest_exact_integer, largest_exact_integer}},
    {"uint64", {0, largest_exact_integer}},
});

ElementType promoted_integers(ElementType a, ElementType b) {
  using enum ElementType;
  const auto covers = [](ElementType wide, ElementType narrow) {
    return range_of(wide).contains(range_of(narrow).lowest) &&
           range_of(wide).contains(range_of(narrow).highest);
  };
  for (const ElementType type : {Uint8, Int8, Uint16, Int16, Unsigned, Int, Uint64}) {
    if (covers(type, a) && covers(type, b)) {
      return type;
    }
  }
  return Int64;
}

}  // namespace

std::string_view name_of(ElementType type) {
  return type_facts.at(index(type)).name;
}

ValueRange range_of(ElementType type) {
  return type_facts.at(index(type)).range;
}

ElementType promoted(ElementType a, ElementType b) {
  if (a == b) {
    return a;
  }
  if (!is_floating(a) && !is_floating(b)) {
    return promoted_integers(a, b);
  }
  // Each floating type of two bytes or more holds all the values of any one-byte type.
  const auto [narrow, wide] = size_of(a) < size_of(b) ? std::pair(a, b) : std::pair(b, a);
  if (size_of(wide) == 1) {
    return ElementType::Half;
  }
  const bool wide_holds_narrow = size_of(narrow) == 1 && is_floating(wide);
  return wide_holds_narrow ? wide : ElementType::Float;
}

}  // namespace tilesim
