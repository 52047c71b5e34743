#pragma once

#include <type_traits>

#include "sim/input/machine/keys.hpp"

/// Helpers shared by the files that list the machine's keys.
namespace tilesim::input {

// Bounds are wide enough for any what-if, and keep products of figures inside 64 bits.
inline constexpr Bounds memory_size{1, Count{1} << 50};
inline constexpr Bounds byte_rate{1, 1'000'000'000'000'000'000};
inline constexpr Bounds frequency{1'000'000, picoseconds_per_second};

template <class Value>
constexpr Dimension dimension_of = Dimension::Plain;
template <>
inline constexpr Dimension dimension_of<Bytes> = Dimension::Size;
template <>
inline constexpr Dimension dimension_of<Hertz> = Dimension::Frequency;
template <>
inline constexpr Dimension dimension_of<BytesPerSecond> = Dimension::Rate;
template <>
inline constexpr Dimension dimension_of<Picoseconds> = Dimension::Time;
template <>
inline constexpr Dimension dimension_of<Attojoules> = Dimension::Energy;
template <>
inline constexpr Dimension dimension_of<Microwatts> = Dimension::Power;
template <>
inline constexpr Dimension dimension_of<SquareNanometres> = Dimension::Area;
template <>
inline constexpr Dimension dimension_of<Millionths> = Dimension::Ratio;

template <class Value>
Count count_of(Value value) {
  if constexpr (std::is_class_v<Value>) {
    return value.count();
  } else {
    return static_cast<Count>(value);
  }
}

template <class Member>
MachineKey key(std::string_view path, Member member, Bounds bounds, std::string_view meaning,
               Words choices = {}) {
  using Value = std::remove_cvref_t<decltype(member(std::declval<Machine&>()))>;
  return {path,
          meaning,
          dimension_of<Value>,
          bounds,
          std::move(choices),
          [member](const Machine& machine) { return count_of(member(machine)); },
          [member](Machine& machine, Count value) { member(machine) = Value(value); }};
}

template <class Member>
MachineKey flag(std::string_view path, Member member, std::string_view meaning) {
  return key(path, member, {0, 1}, meaning, {"false", "true"});
}

#define MEMBER(path) ([](auto& machine) -> auto& { return machine.path; })

std::vector<MachineKey> area_keys();
std::vector<MachineKey> energy_keys();

/// Checks the `area` and `energy` keys of `settings`, and fills in the voltage's clock if it is
/// implied.
void complete_energy_and_area(Machine& machine, const Field& settings);

}  // namespace tilesim::input
