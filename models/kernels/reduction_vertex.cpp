#include "models/kernels/reduction_vertex.hpp"

namespace tilesim::kernels {

Codelet ReductionVertex::codelet() const {
  // Scalar regions run the general vertex's code.
  const Specialisation code =
      m_kind == Specialisation::ScalarRegions ? Specialisation::General : m_kind;
  return {specialisation_names.at(index(code)), index(m_parameters.function), m_parameters.input,
          m_parameters.output};
}

bool ReductionVertex::has_same_kernel(const ReductionVertex& other) const {
  const auto kernel_of = [](const ReductionVertex& vertex) {
    const ReduceParameters& given = vertex.m_parameters;
    return std::tuple(vertex.m_kind, given.function, given.input, given.output,
                      given.scale.has_value(), given.update);
  };
  return kernel_of(*this) == kernel_of(other);
}

Bytes ReductionVertex::with_scale(Count state_bytes) const {
  return Bytes(state_bytes + (m_parameters.scale ? word_bytes : 0));
}

void ReductionVertex::visit_scale(const OperandVisitor& visit) const {
  if (m_parameters.scale) {
    visit({*m_parameters.scale, 0, 1}, Access::Read);
  }
}

Count ReductionVertex::scale_bundles() const {
  constexpr Count pointer_and_value = 2;
  return m_parameters.scale ? pointer_and_value : 0;
}

Count ReductionVertex::update_bundles() const {
  constexpr Count load_and_add = 2;
  constexpr Count converting = 2;
  if (!m_parameters.update) {
    return 0;
  }
  return load_and_add + (writes_halves() ? converting : 0);
}

Demand ReductionVertex::demand_of(Count elements) const {
  Demand demand{.loaded = bytes_of(m_parameters.input, elements).count(), .is_reduction = true};
  if (m_parameters.function == ReduceFunction::LogAdd) {
    demand.add_slow(SlowOp::Exp, m_parameters.input, elements);
    demand.add_slow(SlowOp::Log, m_parameters.input, elements);
  } else {
    (is_sum(m_parameters.function) ? demand.accumulated : demand.arithmetic) = demand.loaded;
  }
  return demand;
}

}  // namespace tilesim::kernels
