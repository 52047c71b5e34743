#include "models/core/version.hpp"

namespace tilesim {

std::string_view version() {
  return
#include "version.inc"
      ;
}

}  // namespace tilesim
