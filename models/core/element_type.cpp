#include "models/core/element_type.hpp"

#include <array>

namespace tilesim {

std::string_view name_of(ElementType type) {
  constexpr std::array names{"float", "half", "fp8", "int", "unsigned", "bool"};
  return names.at(index(type));
}

}  // namespace tilesim
