#include "sim/input/settings/quantity.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include <boost/algorithm/string/erase.hpp>
#include <fmt/format.h>

#include "models/machine/machine.hpp"

namespace tilesim::input {
namespace {

struct Unit {
  std::string_view symbol;
  Count base_units;
  bool written = true;  ///< Whether `write_quantity` may choose it.
};

constexpr Count kilo = 1'000;
constexpr Count mega = kilo * kilo;
constexpr Count giga = kilo * mega;
constexpr Count tera = kilo * giga;
constexpr Count kibi = 1'024;
constexpr Count mebi = kibi * kibi;
constexpr Count gibi = kibi * mebi;
constexpr Count tebi = kibi * gibi;
constexpr Count bits_per_byte = 8;

/// The units of a dimension. Those that `write_quantity` may choose are in ascending order.
std::vector<Unit> units_of(Dimension dimension) {
  if (dimension == Dimension::Frequency) {
    return {{"Hz", 1}, {"kHz", kilo}, {"MHz", mega}, {"GHz", giga}};
  }
  if (dimension == Dimension::Time) {
    return {{"ps", 1},           {"ns", kilo}, {"us", mega}, {"µs", mega, false},
            {"μs", mega, false}, {"ms", giga}, {"s", tera}};
  }
  if (dimension == Dimension::Energy) {
    return {{"fJ", kilo, false},        {"pJ", mega},
            {"nJ", giga, false},        {"uJ", tera, false},
            {"µJ", tera, false},        {"μJ", tera, false},
            {"mJ", kilo * tera, false}, {"J", mega * tera, false}};
  }
  if (dimension == Dimension::Power) {
    return {{"mW", kilo, false}, {"W", mega}, {"kW", giga, false}};
  }
  if (dimension == Dimension::Area) {
    return {{"um2", mega},
            {"µm²", mega, false},
            {"μm²", mega, false},
            {"mm2", tera},
            {"mm²", tera, false}};
  }
  if (dimension == Dimension::Ratio) {
    return {{"", millionths_per_one}};
  }
  const bool binary = dimension == Dimension::Size;
  std::vector<Unit> units{{"B", 1},
                          {"kB", kilo, !binary},
                          {"KiB", kibi, binary},
                          {"MB", mega, !binary},
                          {"MiB", mebi, binary},
                          {"GB", giga, !binary},
                          {"GiB", gibi, binary},
                          {"TB", tera, !binary},
                          {"TiB", tebi, binary},
                          {"KB", kilo, false}};
  // Bits are for rates alone: in a size, "kb" is nearly always a slip for bytes.
  if (dimension == Dimension::Rate) {
    units.insert(units.end(), {{"kb", kilo / bits_per_byte, false},
                               {"Mb", mega / bits_per_byte, false},
                               {"Gb", giga / bits_per_byte, false},
                               {"Tb", tera / bits_per_byte, false}});
  }
  return units;
}

std::string_view suffix_of(Dimension dimension) {
  return dimension == Dimension::Rate ? "/s" : "";
}

Count base_units_of(const Field& field, Dimension dimension, std::string_view symbol) {
  if (symbol.empty() && dimension == Dimension::Size) {
    return 1;
  }
  std::vector<std::string> symbols;
  for (const Unit& unit : units_of(dimension)) {
    symbols.push_back(fmt::format("{}{}", unit.symbol, suffix_of(dimension)));
    if (symbols.back() == symbol) {
      return unit.base_units;
    }
  }
  if (dimension == Dimension::Ratio) {
    field.refuse(fmt::format("'{}' is not a plain number", field.text()), "leave out the unit");
  }
  field.refuse(symbol.empty() ? fmt::format("{} has no unit", field.text())
                              : fmt::format("'{}' is not a unit of this key", symbol),
               fmt::format("follow the number with one of {}", fmt::join(symbols, ", ")));
}

long double in_base_units(const Field& field, Dimension dimension) {
  // Figures pasted from a data sheet often have a no-break space before the unit.
  const std::string text = boost::algorithm::erase_all_copy(field.text(), "\u00a0");
  const std::size_t number_end = std::min(text.find_first_not_of("0123456789.,+-eE"), text.size());
  const std::size_t unit_start = std::min(text.find_first_not_of(" \t", number_end), text.size());
  const std::optional<long double> number = parse_number(text.substr(0, number_end));
  if (!number) {
    field.refuse(fmt::format("'{}' does not start with a plain number", field.text()),
                 "write digits with a decimal point at most, then the unit");
  }
  const Count base_units = base_units_of(field, dimension, text.substr(unit_start));
  return *number * static_cast<long double>(base_units);
}

/// Writes a value with decimals, in the largest unit of which it is at least a tenth.
std::string with_decimals(Count value, std::span<const Unit> units) {
  constexpr Count tenths = 10;
  Unit best = *std::ranges::find(units, true, &Unit::written);
  for (const Unit& unit : units) {
    best = unit.written && value >= unit.base_units / tenths ? unit : best;
  }
  // The leading 1 keeps the fraction's own leading zeros.
  std::string fraction = std::to_string(best.base_units + value % best.base_units).substr(1);
  fraction.erase(fraction.find_last_not_of('0') + 1);
  return fmt::format("{}{}{}{}{}", value / best.base_units, fraction.empty() ? "" : ".", fraction,
                     best.symbol.empty() ? "" : " ", best.symbol);
}

}  // namespace

Count base_units_in_reports(Dimension dimension) {
  switch (dimension) {
    case Dimension::Time:
      return picoseconds_per_second;
    case Dimension::Energy:
      return attojoules_per_joule;
    case Dimension::Power:
      return microwatts_per_watt;
    case Dimension::Area:
      return square_nanometres_per_mm2;
    case Dimension::Ratio:
      return millionths_per_one;
    default:
      return 1;
  }
}

Count read_quantity(const Field& field, Dimension dimension, Bounds bounds) {
  if (dimension == Dimension::Plain) {
    return field.integer(bounds.least, bounds.most);
  }
  const long double value = std::round(in_base_units(field, dimension));
  if (value < static_cast<long double>(bounds.least) ||
      value > static_cast<long double>(bounds.most)) {
    field.refuse(fmt::format("{} is out of range", field.text()),
                 fmt::format("use {} to {}", write_quantity(bounds.least, dimension),
                             write_quantity(bounds.most, dimension)));
  }
  return static_cast<Count>(value);
}

double read_in_report_units(const Field& field, Dimension dimension) {
  return static_cast<double>(in_base_units(field, dimension) /
                             static_cast<long double>(base_units_in_reports(dimension)));
}

std::string write_quantity(Count value, Dimension dimension) {
  if (dimension == Dimension::Plain) {
    return std::to_string(value);
  }
  const std::vector<Unit> units = units_of(dimension);
  if (std::ranges::find(units, true, &Unit::written)->base_units > 1) {
    return with_decimals(value, units);
  }
  Unit best = units.front();
  for (const Unit& unit : units) {
    if (unit.written && value != 0 && value % unit.base_units == 0) {
      best = unit;
    }
  }
  return fmt::format("{} {}{}", value / best.base_units, best.symbol, suffix_of(dimension));
}

}  // namespace tilesim::input
