#include "models/core/errors.hpp"

#include <fmt/core.h>

namespace tilesim {

Origin Origin::of(std::string file, int line) {
  return {std::make_shared<const std::string>(std::move(file)), line};
}

std::string Origin::text() const {
  const std::string name = file ? *file : "tilesim";
  return line > 0 ? fmt::format("{}:{}", name, line) : name;
}

InputError::InputError(const Origin& origin, const std::string& message)
    : std::runtime_error(fmt::format("{}: {}", origin.text(), message)) {}

InputError::InputError(const Origin& origin, const std::string& problem, const std::string& remedy)
    : InputError(origin, fmt::format("{}; {}", problem, remedy)) {}

InputError::InputError(const std::string& problem, const std::string& remedy)
    : std::runtime_error(fmt::format("{}; {}", problem, remedy)), m_located(false) {}

InputError InputError::at(const Origin& origin) const {
  return m_located ? *this : InputError(origin, what()).of_kind(m_kind);
}

InputError InputError::within(const Origin& origin, const std::string& subject) const {
  return m_located ? *this
                   : InputError(origin, fmt::format("{}: {}", subject, what())).of_kind(m_kind);
}

InputError InputError::of_kind(Kind kind) const {
  InputError error = *this;
  error.m_kind = kind;
  return error;
}

}  // namespace tilesim
