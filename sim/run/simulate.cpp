#include "sim/run/simulate.hpp"

#include "models/hardware/system.hpp"

namespace tilesim {

Profile simulate(const Deployment& deployment, const Machine& machine) {
  const Kernel kernel;
  const System system("system", machine, deployment);
  Kernel::run();
  return system.profile();
}

}  // namespace tilesim
