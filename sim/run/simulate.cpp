#include "sim/run/simulate.hpp"

#include "models/hardware/system.hpp"

namespace tilesim::run {

hardware::Profile simulate(const Deployment& deployment, const Machine& machine,
                           const hardware::HardwareOptions& options) {
  const hardware::Kernel kernel;
  const hardware::System system("system", machine, deployment, options);
  hardware::Kernel::run();
  return system.profile();
}

}  // namespace tilesim::run
