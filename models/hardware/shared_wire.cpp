#include "models/hardware/shared_wire.hpp"

#include <utility>

namespace tilesim::hardware {

void SharedWire::carry(Cycles alone, std::function<void()> on_end) {
  catch_up();
  m_under_way.emplace(m_progress + alone, std::move(on_end));
  await_next_end();
}

void SharedWire::catch_up() {
  const Cycles now = m_timeline.now();
  const Cycles elapsed = now - std::exchange(m_counted_to, now);
  if (!m_under_way.empty()) {
    m_progress += Cycles(elapsed.count() / std::ssize(m_under_way));
  }
  while (!m_under_way.empty() && m_under_way.begin()->first <= m_progress) {
    m_timeline.at(now, std::move(m_under_way.extract(m_under_way.begin()).mapped()));
  }
}

void SharedWire::await_next_end() {
  const Count change = ++m_changes;
  if (m_under_way.empty()) {
    return;
  }
  const Cycles left = (m_under_way.begin()->first - m_progress) * std::ssize(m_under_way);
  m_timeline.at(m_counted_to + left, [this, change] {
    if (change == m_changes) {
      catch_up();
      await_next_end();
    }
  });
}

}  // namespace tilesim::hardware
