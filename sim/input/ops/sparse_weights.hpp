#pragma once

#include "models/compiler/ops/sparse_pass.hpp"
#include "sim/input/ops/op_kind.hpp"

namespace tilesim::input {

/// Reads the file that a sparse layer's `weights` name.
using MatrixReader = std::function<SparseMatrix(const Field&)>;

/// Reads the `weights`, `groups` and `block` of sparse layers. Patterns are large, so layers that
/// give the same share one.
class SparseWeightsReader {
 public:
  explicit SparseWeightsReader(MatrixReader read_matrix) : m_read_matrix(std::move(read_matrix)) {}

  /// The op's settings must outlive this reader.
  std::shared_ptr<const compiler::SparseWeights> read(const Field& op, ElementType type,
                                                      Count run_seed);

 private:
  struct Known {
    const Setting* op = nullptr;
    ElementType type{};
    std::shared_ptr<const compiler::SparseWeights> weights;
  };

  MatrixReader m_read_matrix;
  std::vector<Known> m_known;
};

}  // namespace tilesim::input
