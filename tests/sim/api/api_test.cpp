// These see only the public headers, as another project does.
#include <catch2/catch.hpp>
#include <tilesim/hardware.hpp>
#include <tilesim/tilesim.hpp>
#include <tlm_utils/simple_target_socket.h>

namespace tilesim {
namespace {

const std::string product = R"(
machine: {tiles: 8}
tensors:
  a: {shape: [4, 8], data: 2, location: host}
  b: {shape: [8, 4], data: 3}
ops: [{name: y, op: matmul, inputs: [a, b]}]
)";

/// The example of docs/architecture.md, which also counts the bytes that it serves.
struct CountingHost : sc_core::sc_module {
  tlm_utils::simple_target_socket<CountingHost> socket{"socket"};
  Bytes served;

  explicit CountingHost(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_nb_transport_fw(this, &CountingHost::answer);
  }
  tlm::tlm_sync_enum answer(tlm::tlm_generic_payload& payload, tlm::tlm_phase& /*phase*/,
                            sc_core::sc_time& delay) {
    served += Request::of(payload).bytes;
    delay += sc_core::sc_time(50, sc_core::SC_US);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    return tlm::TLM_COMPLETED;
  }
};

}  // namespace

TEST_CASE("The library runs a job and gives its values and reports", "[api]") {
  const Job job = load_job(parse_yaml(product));
  const Result result = run_job(job, {.values = true, .check = true, .details = true});
  CHECK(result.check_passed());
  CHECK(result.flops() == 2 * 4 * 8 * 4);
  CHECK(result.outputs.at(0).values.get(0) == 2 * 3 * 8);
  CHECK(result.simulation->memory.fits);
  CHECK_THAT(json_report(result), Catch::Contains("\"flops\": 256"));
  CHECK_THAT(text_report(result, "mine"), Catch::StartsWith("mine on"));
  CHECK_THAT(html_report(result, "mine"), Catch::Contains("mine"));
  CHECK_THAT(ops_csv(result), Catch::Contains("matmul"));
  CHECK_THAT(perfetto_trace(result), Catch::Contains("traceEvents"));

  const Result planned = plan_job(job);
  CHECK_FALSE(planned.simulation);
  CHECK(planned.estimated_cycles() == result.estimated_cycles());
}

TEST_CASE("The library obeys overrides, and later changes to the machine", "[api]") {
  Job job = load_job(parse_yaml(product), {}, std::array{Override::parse("machine.tiles=4")});
  CHECK(job.machine.tiles == 4);
  job.machine.tile.memory = Bytes(1024);
  CHECK_FALSE(run_job(job).simulation->memory.fits);
  CHECK_THROWS_AS(load_job(parse_yaml("ops: 3")), InputError);
}

TEST_CASE("A program's own host model serves the public system", "[api]") {
  const Job job = load_job(parse_yaml(product));
  const Compiled compiled = compile(job.workload, job.machine);
  const Kernel kernel;
  System system("system", job.machine, compiled.deployment(1), {.has_own_host = false});
  CountingHost host("host");
  REQUIRE(system.gateways() == 1);
  system.host_socket(0).bind(host.socket);
  Kernel::run();
  CHECK(host.served == Bytes(4 * 8 * 4));
  CHECK(system.profile().cycles > Cycles(66'500));  // 50 microseconds at 1.33 GHz.
}

}  // namespace tilesim
