#include "models/kernels/reduction.hpp"

#include "models/kernels/continuous_reduction.hpp"
#include "models/kernels/general_reduction.hpp"
#include "models/kernels/strided_reduction.hpp"

namespace tilesim::kernels {

std::unique_ptr<Vertex> make_vertex(ReductionTask task) {
  switch (task.kind) {
    case Specialisation::Continuous:
    case Specialisation::SingleInput:
      return std::make_unique<ContinuousReduction>(task);
    case Specialisation::Strided:
    case Specialisation::StridedOuter:
      return std::make_unique<StridedReduction>(task);
    default:
      return std::make_unique<GeneralReduction>(std::move(task));
  }
}

}  // namespace tilesim::kernels
