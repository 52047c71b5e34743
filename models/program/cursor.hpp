#pragma once

#include <optional>
#include <vector>

#include "models/program/program.hpp"

namespace tilesim {

/// A tile's program counter: its position in the program's tree of loops and calls.
class Cursor {
 public:
  explicit Cursor(const Program& program)
      : m_program(&program), m_frame{&program.main, program.main.data()} {}

  /// Advances to the next statement and returns it, or nothing at the end. Inside a measured call,
  /// it returns that call's own copy of the statement.
  std::optional<StatementId> next() {
    while (true) {
      if (m_frame.next == m_frame.body->data() + m_frame.body->size()) {
        if (!repeat_or_leave()) {
          return std::nullopt;
        }
      } else if (const auto* statement = std::get_if<StatementId>(&m_frame.next++->content)) {
        return id_at<StatementId>(index(*statement) + m_frame.mirror_distance);
      } else {
        enter(*(m_frame.next - 1));
      }
    }
  }

  /// The iteration of the innermost enclosing loop whose work varies, if there is one.
  std::optional<Count> varying_iteration() const { return m_frame.varying_iteration; }

  /// The next three methods apply only when the current statement lies directly in a loop.
  Count iteration() const { return m_frame.iterations - 1 - m_frame.iterations_left; }
  Count iterations_left() const { return m_frame.iterations_left; }
  void skip_iterations(Count count) { m_frame.iterations_left -= count; }

  /// Returns from the function that the last statement lies directly in.
  void leave_function() { repeat_or_leave(); }

 private:
  struct Frame {
    const Sequence* body = nullptr;
    const Node* next = nullptr;
    Count iterations = 0;
    Count iterations_left = 0;
    bool work_varies = false;
    std::optional<Count> varying_iteration{};
    Count mirror_distance = 0;
  };

  void enter(const Node& node);

  bool repeat_or_leave() {
    if (m_frame.iterations_left > 0) {
      --m_frame.iterations_left;
      m_frame.next = m_frame.body->data();
      if (m_frame.work_varies) {
        ++*m_frame.varying_iteration;
      }
      return true;
    }
    if (m_callers.empty()) {
      return false;
    }
    m_frame = m_callers.back();
    m_callers.pop_back();
    return true;
  }

  const Program* m_program;
  Frame m_frame;
  std::vector<Frame> m_callers;
};

}  // namespace tilesim
