#pragma once

#include <span>
#include <tlm>
#include <vector>

#include <boost/smart_ptr/intrusive_ptr.hpp>

#include "models/program/transfer.hpp"

namespace tilesim {

/// The TLM extension that every transaction carries: who asks for what, and its size.
struct Request final : tlm::tlm_extension<Request> {
  Medium medium{};
  Count chip = 0;  ///< The chip's number in the whole system.
  Count replica = 0;
  Count resource = 0;   ///< The host's stream, the slot in remote memory, or the other chip.
  Count serial = 0;     ///< Counts a port's requests.
  Bytes bytes;          ///< The size on the wire.
  Cycles least_cycles;  ///< The least time that the tiles' ports and the packets allow.

  // Over a link, the response gives these for both chips together.
  Cycles arrived;  ///< When the last tile reached the sync.
  Cycles began;    ///< When the sync was released.

  static Request& of(tlm::tlm_generic_payload& payload) {
    return *payload.get_extension<Request>();
  }
  tlm::tlm_extension_base* clone() const override { return new Request(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    *this = static_cast<const Request&>(other);
  }
};

inline std::span<std::byte> data_of(const tlm::tlm_generic_payload& payload) {
  return std::as_writable_bytes(std::span(payload.get_data_ptr(), payload.get_data_length()));
}

/// A generic payload that owns its data and its `Request`.
///
/// It has a memory manager, so a target may `acquire` it and keep it past its response. It is freed
/// by the last `release`, even if that comes after the system has gone.
class Transaction final : public tlm::tlm_generic_payload {
 public:
  using Handle = boost::intrusive_ptr<Transaction>;

  /// The data start as zeros.
  static Handle make(Direction direction, Count address, Bytes length, const Request& request);

  const Request& request() const { return *get_extension<Request>(); }

 private:
  Transaction(Direction direction, Count address, Bytes length, const Request& request);

  friend void intrusive_ptr_add_ref(Transaction* transaction) { transaction->acquire(); }
  friend void intrusive_ptr_release(Transaction* transaction) { transaction->release(); }

  std::vector<unsigned char> m_data;
};

}  // namespace tilesim
