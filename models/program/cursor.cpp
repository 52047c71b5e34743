#include "models/program/cursor.hpp"

namespace tilesim {

void Cursor::enter(const Node& node) {
  Frame inner{.varying_iteration = m_frame.varying_iteration,
              .mirror_distance = m_frame.mirror_distance};
  if (const auto* loop = std::get_if<Repeat>(&node.content)) {
    if (loop->times == 0) {
      return;
    }
    inner.body = &loop->body;
    inner.iterations_left = loop->times - 1;
    inner.iterations = loop->times;
    inner.work_varies = loop->work_varies;
    if (loop->work_varies) {
      inner.varying_iteration = 0;
    }
  } else if (const auto* guarded = std::get_if<Guarded>(&node.content)) {
    if (!guarded->turns.contains(iteration())) {
      return;
    }
    inner.body = &guarded->body;
  } else {
    const auto& call = std::get<Call>(node.content);
    inner.body = &(*m_program)[call.function];
    inner.mirror_distance += call.mirror_distance;
    if (call.iteration) {
      inner.varying_iteration = call.iteration;
    }
  }
  inner.next = inner.body->data();
  m_callers.push_back(m_frame);
  m_frame = inner;
}

}  // namespace tilesim
