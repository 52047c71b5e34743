#include "sim/run/simulate.hpp"

#include "models/hardware/system.hpp"

namespace tilesim {

Profile simulate(const Deployment& deployment, const Machine& machine,
                 const HardwareOptions& options) {
  const Kernel kernel;
  const System system("system", machine, deployment, options);
  Kernel::run();
  return system.profile();
}

}  // namespace tilesim
