#pragma once

#include "models/core/count.hpp"

/// Limits on the size of input, which is refused early if it exceeds them. docs/limits.md lists
/// them for users.
namespace tilesim::limits {

inline constexpr Count text_file_bytes = Count{16} << 20;  ///< YAML or CSV.
inline constexpr Count yaml_nesting = 64;
inline constexpr Count yaml_values = 2'000'000;  ///< With every alias expanded.
inline constexpr Count csv_cells = 2'000'000;
inline constexpr Count npy_header_bytes = Count{1} << 20;
inline constexpr Count onnx_file_bytes = INT32_MAX - 1;  ///< The most that protobuf reads.
inline constexpr Count onnx_list = 2'000'000;            ///< Indices, or the values of a Range.
inline constexpr Count machine_ancestors = 32;

inline constexpr Count call_nesting = 32;
inline constexpr Count param_size = 4'096;  ///< Characters and list items.
inline constexpr Count rank = 32;
inline constexpr Count tensor_elements = Count{1} << 48;
inline constexpr Count sparse_side = Count{1} << 24;
inline constexpr Count sparse_elements = 200'000'000;
inline constexpr Count window_side = Count{1} << 20;  ///< A kernel, stride, dilation or pad.
inline constexpr Count plan_rank = 100'000;
inline constexpr Count ops = 100'000;  ///< Ops, and likewise tensors, with every call expanded.
/// Rows of a layer list, each of which makes two tensors.
inline constexpr Count listed_layers = ops / 2;
inline constexpr Count tiles = 65'536;  ///< Per chip.
inline constexpr Count chips = 4'096;
/// Of one replica, or with values of all. That is 1,024 chips of 2,048 tiles.
inline constexpr Count simulated_tiles = Count{1} << 21;
inline constexpr Count prefetch_depth = 1'024;
inline constexpr Count batch_slices = 4'096;
inline constexpr Count accumulation = 1'000'000;  ///< Micro-batches in a training step.
inline constexpr Count pipeline_stages = 1'024;
inline constexpr Count execution_phases = 10'000;
inline constexpr Count study_points = 1'000'000;
inline constexpr Count chosen_tiles = 256;

/// Messages of one exchange, regions of one reduction, or pieces of one layout.
inline constexpr Count parts_of_one_op = 4'000'000;

/// Tensors and tile memories together, when values are computed.
inline constexpr Count value_bytes = Count{16} << 30;

/// Steps, or in training micro-batches, when values are computed. None of them can be skipped then.
inline constexpr Count value_micro_batches = 10'000'000;

}  // namespace tilesim::limits
