#include <set>

#include <tlm_utils/peq_with_cb_and_phase.h>
#include <tlm_utils/simple_target_socket.h>

#include "models/hardware/system.hpp"
#include "tests/support/jobs.hpp"

namespace tilesim {
namespace {

/// Two loads in one transfer, and then a store. A cycle is a nanosecond.
constexpr const char* three_streams = R"(
machine: {tiles: 8, clock: 1 GHz}
tensors: {a: {shape: [1000], location: host}, b: {shape: [1000], location: broadcast}}
ops: [{name: y, op: add, inputs: [a, b]}]
outputs: {y: host})";

/// How a target ends a request's phase.
enum class Ending : std::uint8_t { BackwardEndRequest, AnnotatedEndRequest, ResponseAlone };

/// A host that takes 10 µs to accept a request, and then responds. It keeps every payload.
class StrictHost final : public sc_core::sc_module {
 public:
  struct Visit {
    tlm::tlm_generic_payload* payload;
    double microseconds;
  };

  StrictHost(const sc_core::sc_module_name& name, Ending ending)
      : sc_module(name), socket("socket"), m_ending(ending), m_queue(this, &StrictHost::go_on) {
    socket.register_nb_transport_fw(this, &StrictHost::take);
  }

  tlm_utils::simple_target_socket<StrictHost> socket;
  std::vector<Visit> visits;

 private:
  tlm::tlm_sync_enum take(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                          sc_core::sc_time& delay) {
    payload.acquire();
    visits.push_back({&payload, (sc_core::sc_time_stamp() + delay).to_seconds() * 1e6});
    const sc_core::sc_time accepted = delay + sc_core::sc_time(10, sc_core::SC_US);
    if (m_ending == Ending::BackwardEndRequest) {
      m_queue.notify(payload, tlm::END_REQ, accepted);
    }
    m_queue.notify(payload, tlm::BEGIN_RESP, accepted);
    if (m_ending != Ending::AnnotatedEndRequest) {
      return tlm::TLM_ACCEPTED;
    }
    phase = tlm::END_REQ;
    delay = accepted;
    return tlm::TLM_UPDATED;
  }

  void go_on(tlm::tlm_generic_payload& payload, const tlm::tlm_phase& next) {
    tlm::tlm_phase phase = next;
    sc_core::sc_time delay = sc_core::SC_ZERO_TIME;
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    socket->nb_transport_bw(payload, phase, delay);
  }

  Ending m_ending;
  tlm_utils::peq_with_cb_and_phase<StrictHost> m_queue;
};

/// The payloads outlive the system, and the caller releases them.
std::vector<StrictHost::Visit> visits_to_host(Ending ending, Count replicas) {
  const Job job = job_of(three_streams, {"run.replicas=" + std::to_string(replicas)});
  const Compiled compiled = compile(job.workload, job.machine);
  const Kernel kernel;
  System system("system", job.machine, compiled.deployment(replicas), {.has_own_host = false});
  StrictHost host("host", ending);
  system.host_socket(0).bind(host.socket);
  Kernel::run();
  REQUIRE(system.profile().counters.traffic.host_out == Bytes(4000) * replicas);
  return host.visits;
}

}  // namespace

TEST_CASE("A request waits until the one before it has ended", "[hardware]") {
  const Ending ending =
      GENERATE(Ending::BackwardEndRequest, Ending::AnnotatedEndRequest, Ending::ResponseAlone);
  const auto visits = visits_to_host(ending, 1);
  REQUIRE(visits.size() == 3);
  CHECK(visits[1].microseconds - visits[0].microseconds == Approx(10));
  for (const StrictHost::Visit& visit : visits) {
    visit.payload->release();
  }
}

TEST_CASE("A target may keep payloads, which are whole without values too", "[hardware]") {
  std::multiset<Count> addresses;
  for (const StrictHost::Visit& visit : visits_to_host(Ending::BackwardEndRequest, 2)) {
    tlm::tlm_generic_payload& payload = *visit.payload;
    CHECK(payload.get_ref_count() == 1);
    CHECK(payload.get_streaming_width() == 4000);
    CHECK(payload.get_byte_enable_ptr() == nullptr);
    CHECK(std::ranges::count(data_of(payload), std::byte{0}) == 4000);
    CHECK(Request::of(payload).bytes == Bytes(4000));
    addresses.insert(static_cast<Count>(payload.get_address()));
    payload.release();
  }
  // Each replica has its own input and output. Both read one buffer of the broadcast.
  constexpr Count buffer = 4032;
  CHECK(addresses ==
        std::multiset<Count>{0, buffer, 2 * buffer, 2 * buffer, 3 * buffer, 4 * buffer});
}

}  // namespace tilesim
