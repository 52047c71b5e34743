#include "models/compiler/ops/with_casts.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace tilesim::compiler {
namespace {

std::vector<const Array*> addresses_of(const std::vector<Array>& arrays) {
  std::vector<const Array*> addresses;
  addresses.reserve(arrays.size());
  for (const Array& array : arrays) {
    addresses.push_back(&array);
  }
  return addresses;
}

}  // namespace

CastOperation::CastOperation(SharedOperation inner, TensorTypes inputs, WorkingTypes types)
    : Operation(std::move(inputs)), m_inner(std::move(inner)), m_types(std::move(types)) {
  const bool compares = m_inner->result_types().front().element == ElementType::Bool;
  if (compares || m_inner->has_packed_result()) {
    m_types.result.reset();
  }
}

bool CastOperation::has_attributes_of(const Operation& other) const {
  const auto* cast = dynamic_cast<const CastOperation*>(&other);
  return cast != nullptr && cast->m_types == m_types && cast->m_inner->equals(*m_inner);
}

std::string CastOperation::attributes_text() const {
  const std::string inner = m_inner->attributes_text();
  return fmt::format("{}{}runs_as={}", inner, inner.empty() ? "" : ", ",
                     name_of(m_types.arithmetic));
}

TensorTypes CastOperation::result_types() const {
  TensorTypes types = m_inner->result_types();
  types.front().element = m_types.result.value_or(types.front().element);
  return types;
}

SharedOperation CastOperation::for_slice(TensorTypes inputs, const TensorTypes& results) const {
  SharedOperation inner = m_inner->for_slice(after_casts(inputs, m_types), results);
  return std::make_shared<CastOperation>(std::move(inner), std::move(inputs), m_types);
}

bool CastOperation::has_integers_in_floats() const {
  return m_types.result && is_integer(*m_types.result) && is_floating(m_types.arithmetic);
}

std::vector<Reference> CastOperation::evaluate_on(Count replica, Arrays inputs) const {
  std::vector<Array> working;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    // A collective is given its one input once for each replica. Own weights are never cast.
    const bool is_own = i + own_weights().size() >= inputs.size();
    working.push_back(is_own ? *inputs[i]
                             : converted(*inputs[i], m_types.inputs[i % m_types.inputs.size()]));
  }
  std::vector<Reference> references = m_inner->evaluate_on(replica, addresses_of(working));
  Reference& reference = references.front();
  if (has_integers_in_floats()) {
    require_exact_sums(std::move(working), reference.values);
  }
  if (const std::optional<ElementType> type = m_types.result) {
    const bool rounds = is_floating(*type) && reference.tolerance > 0;
    reference.tolerance = rounds ? reference.tolerance + tolerance_of(*type) : 0;
    reference.values = converted(reference.values, *type);
  }
  return references;
}

/// Throws an InputError if a partial sum of integers could be inexact in floats. In any order of
/// addition, a partial sum lies between the sum of the negative terms and that of the positive
/// ones. The larger of those is (|sum| + the sum of |term|) / 2.
void CastOperation::require_exact_sums(std::vector<Array> inputs, const Array& sums) const {
  constexpr double exact_in_float = 0x1p24;
  for (Array& input : inputs) {
    for (Count i = 0; i < input.size(); ++i) {
      input.set(i, std::abs(input.get(i)));
    }
  }
  const Array sizes = m_inner->evaluate(addresses_of(inputs)).front().values;
  for (Count i = 0; i < sums.size(); ++i) {
    if ((sizes.get(i) + std::abs(sums.get(i))) / 2 >= exact_in_float) {
      throw InputError(fmt::format("its {} values run as floats, and reach {:.0f}, from where "
                                   "those are not exact",
                                   name_of(*m_types.result), exact_in_float),
                       "use smaller values or a floating dtype, or run without --check and --dump");
    }
  }
}

const Operation& without_casts(const Operation& operation) {
  const auto* cast = dynamic_cast<const CastOperation*>(&operation);
  return cast != nullptr ? cast->inner() : operation;
}

SharedOperation with_casts(SharedOperation inner, TensorTypes inputs, WorkingTypes types) {
  const bool casts = types.result || inner->input_types() != inputs;
  // Arithmetic on 64-bit integers needs no cast, but the report must say how it is priced.
  const bool needs_note = is_64_bit(types.arithmetic) && !inner->is_view();
  if (!casts && !needs_note) {
    return inner;
  }
  return std::make_shared<CastOperation>(std::move(inner), std::move(inputs), std::move(types));
}

SharedOperation with_casts_of(const Operation& model, SharedOperation inner) {
  const auto* cast = dynamic_cast<const CastOperation*>(&model);
  return cast != nullptr ? with_casts(std::move(inner), cast->input_types(), cast->types()) : inner;
}

}  // namespace tilesim::compiler
