#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "models/core/errors.hpp"
#include "models/tensor/array.hpp"

/// NumPy's array files: versions 1 to 3, either byte order, either axis order, any real type.
namespace tilesim::input {

/// An array's shape. It reads only the header, and checks that the file is long enough for the
/// data.
Shape read_npy_shape(const std::filesystem::path& path, const Origin& named_at);

/// An array's element type, from the header. Floats wider than 32 bits give `float`.
ElementType read_npy_type(const std::filesystem::path& path, const Origin& named_at);

/// Reads an array as `type`. It rounds to a floating type, and refuses values that an integer type
/// cannot hold.
Array read_npy(const std::filesystem::path& path, const Origin& named_at, ElementType type);

/// Visits each non-zero value with its row-major position, without holding the whole array in
/// memory.
void for_each_npy_nonzero(const std::filesystem::path& path, const Origin& named_at,
                          ElementType type, const std::function<void(Count, double)>& visit);

/// A row-major file's bytes. NumPy has no fp8 or bfloat16, so those are written as float.
std::string to_npy(const Array& array);

}  // namespace tilesim::input
