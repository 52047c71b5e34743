// These see only the public headers, as another project does.
#include <deque>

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

/// The example of docs/timing.md: it opens a row in 30 ns, and streams at 8 GB/s.
struct Dram : sc_core::sc_module {
  tlm_utils::simple_target_socket<Dram> socket{"socket"};
  sc_core::sc_time free_at;

  explicit Dram(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_nb_transport_fw(this, &Dram::access);
  }
  tlm::tlm_sync_enum access(tlm::tlm_generic_payload& payload, tlm::tlm_phase& /*phase*/,
                            sc_core::sc_time& delay) {
    constexpr sc_dt::uint64 row_bytes = 1024;
    const sc_dt::uint64 first = payload.get_address();
    const sc_dt::uint64 last = first + payload.get_data_length() - 1;
    const sc_dt::uint64 rows = last / row_bytes - first / row_bytes + 1;
    const sc_core::sc_time now = sc_core::sc_time_stamp();
    free_at = std::max(free_at, now + delay) +
              static_cast<double>(rows) * sc_core::sc_time(30, sc_core::SC_NS) +
              payload.get_data_length() * sc_core::sc_time(125, sc_core::SC_PS);
    delay = free_at - now;
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    return tlm::TLM_COMPLETED;
  }
};

/// The cycles of a run that loads 64 KiB on each of two replicas, from a Dram for each.
Cycles cycles_with_drams(const std::string& exchange_bytes) {
  const Job job = load_job(parse_yaml(R"(
machine: {extends: hbm, tiles: 1, chips: 2, clock: 1 GHz, exchange: {bytes_per_cycle: )" +
                                      exchange_bytes + R"(}}
tensors: {x: {shape: [16384], location: remote}}
ops: [{name: y, op: reshape, inputs: [x], shape: [128, 128]}])"));
  const Compiled compiled = compile(job.workload, job.machine);
  const Kernel kernel;
  System system("system", job.machine, compiled.deployment(2), {.has_own_memory = false});
  std::deque<Dram> drams;
  for (const Count chip : system.chips_with_memory()) {
    drams.emplace_back(sc_core::sc_gen_unique_name("dram"));
    system.memory_socket(chip).bind(drams.back().socket);
  }
  Kernel::run();
  CHECK(system.gateways() == 0);
  REQUIRE(drams.size() == 2);
  CHECK(drams[0].free_at == drams[1].free_at);
  return system.profile().cycles;
}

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

TEST_CASE("A program's own DRAM model times attached memory, within the tiles' ports", "[api]") {
  CHECK(cycles_with_drams("64").count() == 78 + 64 * 30 + 65536 / 8);
  CHECK(cycles_with_drams("4").count() == 78 + 65536 / 4);
}

TEST_CASE("A DRAM model is refused for memory that is not attached", "[api]") {
  const Job job = load_job(parse_yaml(product));
  const Compiled compiled = compile(job.workload, job.machine);
  const Kernel kernel;
  CHECK_THROWS_WITH(
      System("system", job.machine, compiled.deployment(1), {.has_own_memory = false}),
      Catch::Contains("remote.attached"));
}

}  // namespace tilesim
