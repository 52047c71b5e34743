#include "models/hardware/sockets.hpp"

#include "models/core/errors.hpp"

namespace tilesim::hardware {

Initiator::Initiator(const char* name, Timeline& timeline) : socket(name), m_timeline(timeline) {
  socket.register_nb_transport_bw(this, &Initiator::on_backward);
}

void Initiator::post(tlm::tlm_generic_payload& payload, Continuation on_response) {
  m_open.emplace(&payload, std::move(on_response));
  m_queued.push_back(&payload);
  send_queued();
}

void Initiator::send_queued() {
  while (!m_is_blocked && !m_queued.empty()) {
    tlm::tlm_generic_payload& payload = *m_queued.front();
    m_queued.pop_front();
    m_is_blocked = !begin_request(payload);
  }
}

bool Initiator::begin_request(tlm::tlm_generic_payload& payload) {
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  sc_core::sc_time delay = sc_core::SC_ZERO_TIME;
  const tlm::tlm_sync_enum status = socket->nb_transport_fw(payload, phase, delay);
  if (status == tlm::TLM_ACCEPTED) {
    m_requesting = &payload;
    return false;
  }
  const bool has_ended = delay == sc_core::SC_ZERO_TIME;
  if (!has_ended) {
    end_request(delay);
  }
  if (status == tlm::TLM_COMPLETED) {
    finish(payload, delay);
  } else if (phase == tlm::BEGIN_RESP) {
    finish(payload, delay);
    phase = tlm::END_RESP;
    socket->nb_transport_fw(payload, phase, delay);
  }
  return has_ended;
}

/// Schedules the next request on the timeline, since TLM forbids a forward call inside a backward
/// one.
void Initiator::end_request(const sc_core::sc_time& delay) {
  m_requesting = nullptr;
  m_timeline.at(m_timeline.after(delay), [this] {
    m_is_blocked = false;
    send_queued();
  });
}

tlm::tlm_sync_enum Initiator::on_backward(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                          sc_core::sc_time& delay) {
  // A response also ends its request, if the target sent no END_REQ.
  if (&payload == m_requesting && (phase == tlm::END_REQ || phase == tlm::BEGIN_RESP)) {
    end_request(delay);
  }
  if (phase != tlm::BEGIN_RESP) {
    return tlm::TLM_ACCEPTED;
  }
  finish(payload, delay);
  return tlm::TLM_COMPLETED;
}

void Initiator::finish(tlm::tlm_generic_payload& payload, const sc_core::sc_time& delay) {
  m_timeline.at(m_timeline.after(delay), [this, &payload] {
    if (!payload.is_response_ok()) {
      throw InternalError("a transfer failed with " + payload.get_response_string());
    }
    m_open.extract(&payload).mapped()();
  });
}

Target::Target(const char* name, Timeline& timeline, Server server)
    : socket(name), m_timeline(timeline), m_server(std::move(server)) {
  socket.register_nb_transport_fw(this, &Target::on_forward);
}

tlm::tlm_sync_enum Target::on_forward(int initiator, tlm::tlm_generic_payload& payload,
                                      tlm::tlm_phase& phase, sc_core::sc_time& delay) {
  if (phase != tlm::BEGIN_REQ) {
    return tlm::TLM_COMPLETED;
  }
  const auto respond = [this, initiator, &payload] {
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    tlm::tlm_phase response = tlm::BEGIN_RESP;
    sc_core::sc_time at_once = sc_core::SC_ZERO_TIME;
    socket[initiator]->nb_transport_bw(payload, response, at_once);
  };
  m_timeline.at(m_timeline.after(delay), [this, &payload, respond] { m_server(payload, respond); });
  phase = tlm::END_REQ;
  return tlm::TLM_UPDATED;
}

}  // namespace tilesim::hardware
