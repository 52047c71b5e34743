#include "models/core/count.hpp"

#include "models/core/errors.hpp"

namespace tilesim {

void throw_overflow() {
  throw InputError("a size or a cycle count overflows 64 bits", "use smaller sizes").as_overflow();
}

}  // namespace tilesim
