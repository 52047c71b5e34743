#include "models/hardware/transaction.hpp"

#include <climits>

#include "models/core/errors.hpp"

namespace tilesim::hardware {
namespace {

struct HeapManager final : tlm::tlm_mm_interface {
  void free(tlm::tlm_generic_payload* payload) override { delete payload; }
};

HeapManager heap_manager;

}  // namespace

Transaction::Handle Transaction::make(Direction direction, Count address, Bytes length,
                                      const Request& request) {
  if (length > Bytes(UINT_MAX)) {
    throw InputError("a transfer's data are past the 4 GiB that a TLM payload can hold",
                     "split the tensor, or run without values");
  }
  return {new Transaction(direction, address, length, request)};
}

Transaction::Transaction(Direction direction, Count address, Bytes length, const Request& request)
    : tlm_generic_payload(&heap_manager), m_data(length.count()), m_request(new Request(request)) {
  set_command(direction == Direction::Out ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
  set_address(address);
  set_data_ptr(m_data.data());
  set_data_length(static_cast<unsigned>(m_data.size()));
  set_streaming_width(get_data_length());
  set_extension(m_request);
}

}  // namespace tilesim::hardware
