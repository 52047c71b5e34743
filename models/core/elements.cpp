#include "models/core/elements.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include <Eigen/Core>
#include <fmt/core.h>

#include "models/core/errors.hpp"

namespace tilesim {
namespace {

// Graphcore's 1.4.3 format: no infinities, and the code of negative zero means "not a number".
constexpr int fp8_mantissa_bits = 3;
constexpr int fp8_steps = 1 << fp8_mantissa_bits;
constexpr int fp8_least_exponent = -7;
constexpr std::uint8_t fp8_sign = 0x80;

double decode_fp8(std::uint8_t code) {
  if (code == fp8_sign) {
    return std::nan("");
  }
  const int magnitude = code & ~fp8_sign;
  const int binade = std::max(magnitude / fp8_steps - 1, 0);
  const double value =
      std::ldexp(magnitude - binade * fp8_steps, binade + fp8_least_exponent - fp8_mantissa_bits);
  return (code & fp8_sign) != 0 ? -value : value;
}

std::uint8_t encode_fp8(double value) {
  if (std::isnan(value)) {
    return fp8_sign;
  }
  const double size = std::min(std::abs(value), range_of(ElementType::Fp8).highest);
  const int exponent = std::max(std::ilogb(size), fp8_least_exponent);
  const auto steps = static_cast<int>(std::rint(std::ldexp(size, fp8_mantissa_bits - exponent)));
  const int magnitude = (exponent - fp8_least_exponent) * fp8_steps + steps;
  return static_cast<std::uint8_t>(value < 0 && magnitude != 0 ? magnitude | fp8_sign : magnitude);
}

std::uint32_t wrapped(double value) {
  constexpr double modulus = 0x1p32;
  if (!std::isfinite(value)) {
    return 0;
  }
  return static_cast<std::uint32_t>(static_cast<std::int64_t>(std::fmod(value, modulus)));
}

std::int64_t exact_integer(ElementType type, double value) {
  const ValueRange range = range_of(type);
  if (!range.contains(std::trunc(value))) {
    throw InputError(
        fmt::format("a value of about {:.6g} arises in {}, which is simulated exactly only from "
                    "{:.0f} to {:.0f}",
                    value, name_of(type), range.lowest, range.highest),
        "keep the values within that, or run without --check and --dump");
  }
  return static_cast<std::int64_t>(value);
}

template <class Stored>
void store_as(std::byte* address, Stored stored) {
  std::memcpy(address, &stored, sizeof stored);
}

}  // namespace

double load_element(ElementType type, const std::byte* address) {
  switch (type) {
    case ElementType::Float:
      return load_as<float>(address);
    case ElementType::Half:
      return static_cast<float>(load_as<Eigen::half>(address));
    case ElementType::Fp8:
      return decode_fp8(load_as<std::uint8_t>(address));
    case ElementType::Int:
      return load_as<std::int32_t>(address);
    case ElementType::Unsigned:
      return load_as<std::uint32_t>(address);
    case ElementType::Bool:
    case ElementType::Uint8:
      return load_as<std::uint8_t>(address);
    case ElementType::Bfloat16:
      return static_cast<float>(load_as<Eigen::bfloat16>(address));
    case ElementType::Int8:
      return load_number<std::int8_t>(address);
    case ElementType::Int16:
      return load_as<std::int16_t>(address);
    case ElementType::Uint16:
      return load_as<std::uint16_t>(address);
    case ElementType::Int64:
      return load_number<std::int64_t>(address);
    case ElementType::Uint64:
      return load_number<std::uint64_t>(address);
  }
  throw InternalError("unknown element type");
}

void store_element(ElementType type, std::byte* address, double value) {
  switch (type) {
    case ElementType::Float:
      return store_as(address, static_cast<float>(value));
    case ElementType::Half:
      return store_as(address, Eigen::half(static_cast<float>(value)));
    case ElementType::Fp8:
      return store_as(address, encode_fp8(value));
    case ElementType::Int:
    case ElementType::Unsigned:
      return store_as(address, wrapped(value));
    case ElementType::Bool:
      return store_as(address, static_cast<std::uint8_t>(value != 0));
    case ElementType::Bfloat16:
      return store_as(address, Eigen::bfloat16(static_cast<float>(value)));
    case ElementType::Int8:
    case ElementType::Uint8:
      return store_as(address, static_cast<std::uint8_t>(wrapped(value)));
    case ElementType::Int16:
    case ElementType::Uint16:
      return store_as(address, static_cast<std::uint16_t>(wrapped(value)));
    case ElementType::Int64:
    case ElementType::Uint64:
      return store_as(address, exact_integer(type, value));
  }
}

double rounded(ElementType type, double value) {
  std::array<std::byte, sizeof(std::int64_t)> word{};
  store_element(type, word.data(), value);
  return load_element(type, word.data());
}

bool holds(ElementType type, double value) {
  if (!is_floating(type)) {
    return range_of(type).contains(value) && value == std::trunc(value);
  }
  if (type == ElementType::Fp8) {
    return !(std::abs(value) > range_of(type).highest);
  }
  return std::isinf(rounded(type, value)) == std::isinf(value);
}

double saturated(ElementType type, double value) {
  const ValueRange range = range_of(type);
  return is_floating(type) && std::isfinite(value) ? std::clamp(value, range.lowest, range.highest)
                                                   : value;
}

void Elements::get(Count first, std::span<float> values) const {
  const std::span<const std::byte> stored = bytes(first, std::ssize(values));
  if (m_type == ElementType::Float) {
    std::copy_n(stored.data(), stored.size(), std::as_writable_bytes(values).data());
    return;
  }
  const std::byte* address = stored.data();
  for (float& value : values) {
    value = m_type == ElementType::Half ? static_cast<float>(load_as<Eigen::half>(address))
                                        : static_cast<float>(load_element(m_type, address));
    address += size_of(m_type);
  }
}

void Elements::set(Count first, std::span<const float> values) const {
  std::byte* address = bytes(first, std::ssize(values)).data();
  if (m_type == ElementType::Float) {
    std::copy_n(std::as_bytes(values).data(), values.size_bytes(), address);
    return;
  }
  for (const float value : values) {
    store_element(m_type, address, value);
    address += size_of(m_type);
  }
}

}  // namespace tilesim
