#pragma once

#include "models/compiler/ops/attribute_text.hpp"
#include "models/compiler/ops/reference.hpp"

namespace tilesim::compiler {

/// The base of an operation that is defined by a plain, comparable struct of attributes. `Derived`
/// must be constructible from those and its input types.
template <class Derived, class Attributes>
class OperationOf : public Operation {
 public:
  const Attributes& attributes() const { return m_attributes; }

  SharedOperation for_slice(TensorTypes inputs, const TensorTypes& /*results*/) const override {
    return std::make_shared<Derived>(m_attributes, std::move(inputs));
  }

 protected:
  OperationOf(Attributes attributes, TensorTypes inputs)
      : Operation(std::move(inputs)), m_attributes(std::move(attributes)) {}

 private:
  bool has_attributes_of(const Operation& other) const final {
    const auto* same_kind = dynamic_cast<const Derived*>(&other);
    return same_kind != nullptr && same_kind->attributes() == m_attributes;
  }

  Attributes m_attributes;
};

}  // namespace tilesim::compiler
