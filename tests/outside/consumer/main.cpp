// Prints a workload's report, once the bare hardware has agreed about its cycles.
#include <iostream>

#include <tilesim/hardware.hpp>
#include <tilesim/tilesim.hpp>

namespace {

tilesim::Cycles cycles_on_hardware(const tilesim::Job& job) {
  const tilesim::Compiled compiled = tilesim::compile(job.workload, job.machine);
  const tilesim::Kernel kernel;
  const tilesim::System system("system", job.machine, compiled.deployment(1));
  tilesim::Kernel::run();
  return system.profile().cycles;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: consumer WORKLOAD (for tilesim " << tilesim::version() << ")\n";
    return 2;
  }
  const tilesim::Job job = tilesim::load_file(argv[1]);
  const tilesim::Result result = tilesim::run_job(job);
  if (result.simulation->profile.cycles != cycles_on_hardware(job)) {
    return 1;
  }
  std::cout << tilesim::json_report(result);
}
