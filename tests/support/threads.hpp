#pragma once

#include "models/core/parallel.hpp"
#include "tests/support/testing.hpp"

namespace tilesim {

/// Uses so many threads while it lives.
class Threads {
 public:
  explicit Threads(Count count) { set_thread_count(count); }
  ~Threads() { set_thread_count(m_before); }
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;

 private:
  Count m_before = thread_count();
};

}  // namespace tilesim
