#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

namespace tilesim {

/// A place in the user's input: a line of a file, or a command-line option (line 0).
struct Origin {
  std::shared_ptr<const std::string> file;
  int line = 0;

  static Origin of(std::string file, int line = 0);
  std::string text() const;
};

/// A mistake in the user's input. Its message reads "file:line: problem; remedy".
class InputError : public std::runtime_error {
 public:
  InputError(const Origin& origin, const std::string& problem, const std::string& remedy);

  /// An error with no origin, for code that does not know it. A caller adds one with `within`.
  InputError(const std::string& problem, const std::string& remedy);

  /// A copy of this error that is located at `origin`, unless it has an origin already.
  InputError at(const Origin& origin) const;

  /// Like `at`, but the message also starts with `subject`, such as "ops.fc1".
  InputError within(const Origin& origin, const std::string& subject) const;

  /// A copy of this error, marked to say that the input is valid but does not fit the machine.
  InputError as_capacity_error() const { return of_kind(Kind::CapacityError); }
  bool is_capacity_error() const { return m_kind == Kind::CapacityError; }

  /// A copy of this error, marked to say that the input is valid but a planner found no plan.
  InputError as_lacking_plan() const { return of_kind(Kind::LacksPlan); }
  bool lacks_plan() const { return m_kind == Kind::LacksPlan; }

  /// A copy of this error, marked to say that a count does not fit 64 bits.
  InputError as_overflow() const { return of_kind(Kind::Overflow); }
  bool is_overflow() const { return m_kind == Kind::Overflow; }

 private:
  enum class Kind : std::uint8_t { Mistake, CapacityError, LacksPlan, Overflow };

  InputError(const Origin& origin, const std::string& message);
  InputError of_kind(Kind kind) const;

  bool m_located = true;
  Kind m_kind = Kind::Mistake;
};

/// A fault of the simulator, never of its input.
class InternalError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

inline void ensure(bool condition, const char* broken_rule) {
  if (!condition) {
    throw InternalError(broken_rule);
  }
}

/// Runs `action`, and adds `origin` and `subject` to any InputError that has no origin yet.
template <class Action>
decltype(auto) blaming(const Origin& origin, const std::string& subject, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw error.within(origin, subject);
  }
}

}  // namespace tilesim
