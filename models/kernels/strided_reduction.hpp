#pragma once

#include <boost/container/static_vector.hpp>

#include "models/kernels/reduction_vertex.hpp"

namespace tilesim::kernels {

/// All that a strided vertex knows of its shape, in units of one vector:
///   (width - 1, outer - 1, stride), and with several groups also (groups - 1, gap),
/// where the gap leads from a group's last row to the next group's first.
using StridedFields = boost::container::static_vector<std::uint16_t, 5>;

/// Encodes a shape as those fields. Empty if a field is not a whole number of vectors, or exceeds
/// 16 bits.
std::optional<StridedFields> encode_strided(const RegularPartials& partials, Count width,
                                            ElementType input);

/// The reduction vertex for evenly spaced rows, of the Strided and StridedOuter kinds. It keeps
/// only the encoded fields, and decodes them to run.
class StridedReduction final : public ReductionVertex {
 public:
  explicit StridedReduction(const ReductionTask& task);

  const StridedFields& fields() const { return m_fields; }

  Bytes state_bytes() const override;
  void for_each_operand(const OperandVisitor& visit) const override;
  Work work(const WorkContext& context) const override;
  void run(TileMemory& memory, const WorkContext& context) const override;

 private:
  /// The shape that the fields encode, in elements.
  struct Decoded {
    Count width = 0;
    Count outer = 0;
    Count stride = 0;
    Count groups = 1;
    Count gap = 0;
  };

  Decoded decode() const;
  Count block_bundles() const;

  VariableId m_input{};
  VariableId m_output{};
  Count m_input_offset = 0;
  Count m_output_offset = 0;
  StridedFields m_fields;
};

}  // namespace tilesim::kernels
