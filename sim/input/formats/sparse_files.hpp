#pragma once

#include <filesystem>

#include "models/core/errors.hpp"
#include "models/tensor/sparse_matrix.hpp"

namespace tilesim::input {

/// Matrix Market (`.mtx`), DLMC (`.smtx`) or NumPy (`.npy`), by the file's extension. A file that
/// has no values gives ones.
SparseMatrix read_sparse_matrix(const std::filesystem::path& path, const Origin& named_at);

}  // namespace tilesim::input
