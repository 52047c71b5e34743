#include "models/compiler/ops/with_casts.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace tilesim {
namespace {

std::vector<const Array*> addresses_of(const std::vector<Array>& arrays) {
  std::vector<const Array*> addresses;
  addresses.reserve(arrays.size());
  for (const Array& array : arrays) {
    addresses.push_back(&array);
  }
  return addresses;
}

std::unique_ptr<Operation> read_with_casts(const OpKind& kind, const Field& op,
                                           const OpContext& context) {
  WorkingTypes types = working_types(kind.type_rule, op, context.inputs);
  const auto type_of = [](const OpInput& input) { return input.type.element; };
  const bool casts =
      types.result || !std::ranges::equal(types.inputs, context.inputs, {}, {}, type_of);
  // Arithmetic on 64-bit integers needs no cast, but the report must say how it is priced.
  const bool needs_note = is_64_bit(types.arithmetic) && !kind.is_view;
  if (!casts && !needs_note) {
    return kind.read(op, context);
  }
  return std::make_unique<CastOperation>(kind, op, context, std::move(types));
}

}  // namespace

CastOperation::CastOperation(const OpKind& kind, const Field& op, const OpContext& context,
                             WorkingTypes types)
    : m_types(std::move(types)) {
  OpContext working = context;
  for (std::size_t i = 0; i < context.inputs.size(); ++i) {
    m_given.push_back(context.inputs[i].type.element);
    working.inputs[i].type.element = m_types.inputs[i];
  }
  Setting keys = op.setting();
  if (Setting* stated = keys.find("dtype"); stated != nullptr && m_types.result) {
    stated->text = name_of(m_types.arithmetic);
  }
  m_inner = kind.read(Field(keys, op.path()), working);
  const bool compares = m_inner->result_types().front().element == ElementType::Bool;
  if (compares || m_inner->has_packed_result()) {
    m_types.result.reset();
  }
}

std::vector<TensorType> CastOperation::result_types() const {
  TensorType type = m_inner->result_types().front();
  type.element = m_types.result.value_or(type.element);
  return {type};
}

bool CastOperation::has_integers_in_floats() const {
  return m_types.result && is_integer(*m_types.result) && is_floating(m_types.arithmetic);
}

Reference CastOperation::evaluate_on(Count replica, Arrays inputs) const {
  std::vector<Array> working;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    // A collective is given its one input once for each replica. Own tensors are never cast.
    const bool is_own = i + own_tensors().size() >= inputs.size();
    working.push_back(is_own ? *inputs[i]
                             : converted(*inputs[i], m_types.inputs[i % m_types.inputs.size()]));
  }
  Reference reference = m_inner->evaluate_on(replica, addresses_of(working));
  if (has_integers_in_floats()) {
    require_exact_sums(std::move(working), reference.values);
  }
  if (const std::optional<ElementType> type = m_types.result) {
    const bool rounds = is_floating(*type) && reference.tolerance > 0;
    reference.tolerance = rounds ? reference.tolerance + allowance_of(*type) : 0;
    reference.values = converted(reference.values, *type);
  }
  return reference;
}

/// In whatever order the tiles add, a partial sum lies between the sum of the negative terms and
/// that of the positive ones. The larger of those is half of |sum| plus the sum of the sizes.
void CastOperation::require_exact_sums(std::vector<Array> inputs, const Array& sums) const {
  constexpr double exact_in_float = 0x1p24;
  for (Array& input : inputs) {
    for (Count i = 0; i < input.size(); ++i) {
      input.set(i, std::abs(input.get(i)));
    }
  }
  const Array sizes = m_inner->evaluate(addresses_of(inputs)).values;
  for (Count i = 0; i < sums.size(); ++i) {
    if ((sizes.get(i) + std::abs(sums.get(i))) / 2 >= exact_in_float) {
      throw InputError(fmt::format("its {} values run as floats, and reach {:.0f}, from where "
                                   "those are not exact",
                                   name_of(*m_types.result), exact_in_float),
                       "use smaller values or a floating dtype, or run without --check and --dump");
    }
  }
}

OpKind with_casts(OpKind kind) {
  if (kind.type_rule == TypeRule::AsGiven) {
    return kind;
  }
  const auto plain = std::make_shared<const OpKind>(kind);
  kind.read = [plain](const Field& op, const OpContext& context) {
    return read_with_casts(*plain, op, context);
  };
  kind.plan = [plain](std::span<const Member> unit, const Machine& machine, TileSet tiles) {
    const bool casts = std::ranges::any_of(unit, [](const Member& member) {
      return dynamic_cast<const CastOperation*>(member.operation) != nullptr;
    });
    return casts ? plan_with_casts(*plain, unit, machine, tiles)
                 : plain->plan(unit, machine, tiles);
  };
  return kind;
}

}  // namespace tilesim
