#pragma once

#include <span>
#include <tlm>
#include <vector>

#include <boost/smart_ptr/intrusive_ptr.hpp>

#include "models/hardware/request.hpp"
#include "models/program/transfer.hpp"

namespace tilesim::hardware {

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

  const Request& request() const { return *m_request; }

 private:
  Transaction(Direction direction, Count address, Bytes length, const Request& request);

  friend void intrusive_ptr_add_ref(Transaction* transaction) { transaction->acquire(); }
  friend void intrusive_ptr_release(Transaction* transaction) { transaction->release(); }

  std::vector<unsigned char> m_data;
  Request* m_request;  ///< Its extension, which the payload frees.
};

}  // namespace tilesim::hardware
