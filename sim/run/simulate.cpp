#include "sim/run/simulate.hpp"

#include "models/hardware/system.hpp"

namespace tilesim {

Profile simulate(const Deployment& deployment, const Machine& machine, Recorder* recorder) {
  const Kernel kernel;
  const System system("system", machine, deployment, {.recorder = recorder});
  Kernel::run();
  return system.profile();
}

}  // namespace tilesim
