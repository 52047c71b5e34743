#include <tlm_utils/simple_target_socket.h>

#include "models/hardware/system.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// At 1 GHz and 1 GB/s, a cycle is a nanosecond and a byte.
constexpr const char* streamed_input = R"(
machine:
  tiles: 8
  clock: 1 GHz
  sync: {cycles: 100}
  host: {bandwidth: 1 GB/s, gateway_bandwidth: 1 GB/s, latency: 2 us, buffer_time: 0 us}
  remote: {bandwidth: 1 GB/s, gateway_bandwidth: 1 GB/s, latency: 3 us}
tensors: {x: {shape: [1000], location: host}}
ops: [{name: y, op: reshape, inputs: [x], shape: [1000]}])";

/// A host that knows nothing of tilesim, and answers each request after a delay.
class SlowHost final : public sc_core::sc_module {
 public:
  SlowHost(const sc_core::sc_module_name& name, const sc_core::sc_time& delay)
      : sc_module(name), socket("socket"), m_delay(delay) {
    socket.register_nb_transport_fw(this, &SlowHost::answer);
  }

  tlm_utils::simple_target_socket<SlowHost> socket;

 private:
  tlm::tlm_sync_enum answer(tlm::tlm_generic_payload& payload, tlm::tlm_phase& /*phase*/,
                            sc_core::sc_time& delay) {
    delay += m_delay;
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    return tlm::TLM_COMPLETED;
  }

  sc_core::sc_time m_delay;
};

Cycles with_slow_host(const Job& job, double microseconds) {
  const Compiled compiled = compile(job.workload, job.machine);
  const Kernel kernel;
  System system("system", job.machine, compiled.deployment(1), {.has_own_host = false});
  SlowHost host("host", sc_core::sc_time(microseconds, sc_core::SC_US));
  system.host_socket(0).bind(host.socket);
  Kernel::run();
  return system.profile().cycles;
}

Count cycles_with(const Strings& overrides) {
  return timed_run(streamed_input, overrides).profile.cycles.count();
}

}  // namespace

TEST_CASE("A load takes a sync, the latency, and its bytes at the link's rate", "[hardware]") {
  CHECK(cycles_with({}) == 100 + 2000 + 4000);
  CHECK(cycles_with({"tensors.x.location=remote"}) == 100 + 3000 + 4000);
  // One tile takes 4 bytes a cycle, however fast the link is.
  CHECK(cycles_with({"tensors.x.mapping={tile: 0}", "machine.host.bandwidth=100 GB/s",
                     "machine.host.gateway_bandwidth=100 GB/s"}) == 100 + 2000 + 1000);
}

TEST_CASE("A slower host, bound to the socket, lengthens the run", "[hardware]") {
  const Job job = job_of(streamed_input, {"run.steps=3"});
  const Cycles usual = run_job(job).simulation->profile.cycles;
  CHECK(with_slow_host(job, 2) == usual);
  CHECK(with_slow_host(job, 50) == usual + Cycles(48'000) * 3);
}

TEST_CASE("The chips of a gateway share its rate", "[hardware]") {
  CHECK(cycles_with({"run.replicas=4"}) == 100 + 2000 + 4 * 4000);
  CHECK(cycles_with({"run.replicas=8"}) == 100 + 2000 + 4 * 4000);
  CHECK(cycles_with({"run.replicas=4", "machine.gateway.chips=1"}) == 100 + 2000 + 4000);
}

TEST_CASE("A chip has its own rate, within its gateway's", "[hardware]") {
  const std::string medium = GENERATE("host", "remote");
  const auto streaming = [&](const std::string& replicas) {
    const Count waiting = 100 + (medium == "host" ? 2000 : 3000);
    return cycles_with({"tensors.x.location=" + medium,
                        "machine." + medium + ".gateway_bandwidth=2 GB/s",
                        "run.replicas=" + replicas}) -
           waiting;
  };
  CHECK(streaming("1") == 4000);
  CHECK(streaming("2") == 4000);
  CHECK(streaming("4") == 8000);
}

TEST_CASE("Each buffer of prefetch divides the wait for a slow host", "[hardware]") {
  const auto per_step = [](const std::string& depth) {
    const Count cycles = cycles_with(
        {"machine.host.buffer_time=60 us", "run.steps=6000", "run.prefetch_depth=" + depth});
    return static_cast<double>(cycles) / 6000;
  };
  const double transfer = 100 + 100 + 2000 + 4000;  // With the sync that begins a step.
  CHECK(per_step("0") == 60'000 + transfer);
  CHECK(per_step("1") == Approx(60'000).epsilon(0.001));
  CHECK(per_step("3") == Approx(20'000).epsilon(0.001));
  CHECK(per_step("20") == Approx(transfer).epsilon(0.002));
}

TEST_CASE("IO tiles hide the host behind the steps on either side", "[hardware]") {
  const std::string workload = R"(
machine: {tiles: 34}
tensors: {x: {shape: [16384], location: host}}
ops: [{name: a, op: gelu, inputs: [x]}, {name: b, op: gelu, inputs: [a]}, {name: y, op: gelu, inputs: [b]}]
outputs: {y: host}
run: {steps: 12, io_tiles: 32})";
  const Simulation in_turn = timed_run(workload);
  const Simulation overlapped = *checked_run(workload, {"run.host_overlap=inner_loop"}).simulation;
  CHECK(overlapped.profile.counters.traffic.host_in == in_turn.profile.counters.traffic.host_in);
  CHECK(overlapped.profile.counters.traffic.host_out == in_turn.profile.counters.traffic.host_out);
  CHECK(in_turn.balance.hidden_io == Cycles(0));
  CHECK(overlapped.balance.hidden_io * 4 > overlapped.balance.io * 3);
  CHECK(overlapped.profile.step_cycles * 4 < in_turn.profile.step_cycles * 3);
}

}  // namespace tilesim
