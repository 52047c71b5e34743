#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/kernels/reduce_function.hpp"
#include "models/tensor/array.hpp"

namespace tilesim::compiler {

using TensorTypes = std::vector<TensorType>;
using Arrays = std::span<const Array* const>;

/// The values that a tensor should hold, computed in double precision, and how close the tiles must
/// come. An element's error is its distance from the reference, divided by the larger of its own
/// size and `magnitude`.
struct Reference {
  Array values;
  /// The typical size of the terms that were summed. It exceeds the result where they cancel.
  double magnitude = 0;
  double tolerance = 0;
};

/// A weight that an op creates itself, such as a sparse layer's. It is empty if the op needs none.
struct OwnWeight {
  TensorType type{{0}};
  std::function<Array()> values{};
};

/// How an op runs on slices of a batch.
struct Slicing {
  /// For each input, the axis along which it is cut. Empty for one that every slice needs whole.
  std::vector<std::optional<Count>> input_axes;
  /// For each result, the axis along which the slices are joined. Empty if each slice gives a
  /// partial result.
  std::vector<std::optional<Count>> result_axes{};
  kernels::ReduceFunction combiner =
      kernels::ReduceFunction::Add;  ///< The reduction that joins partial results.
};

/// Whether an op reads other replicas' data. If so, `Equalises` means that all replicas then hold
/// the same result, and `Scatters` that they do not.
enum class AcrossReplicas : std::uint8_t { No, Equalises, Scatters };

class Operation;
using SharedOperation = std::shared_ptr<const Operation>;

/// What an op computes: its attributes, applied to inputs of given types. It is immutable, and
/// knows nothing of the machine. Constructors throw an InputError for inputs that do not suit.
class Operation {
 public:
  explicit Operation(TensorTypes inputs) : m_inputs(std::move(inputs)) {}
  virtual ~Operation() = default;

  /// The name that users write, such as "matmul".
  virtual std::string_view name() const = 0;
  /// The attributes for printing, such as "axis=0, start=2, stop=4".
  virtual std::string attributes_text() const = 0;

  /// The types of the inputs, without the op's own weights.
  const TensorTypes& input_types() const { return m_inputs; }
  virtual TensorTypes result_types() const = 0;

  /// The number of useful floating-point operations.
  virtual Count flops() const = 0;

  /// Computes the reference for each result. Its tolerance allows only for this op's own rounding.
  virtual std::vector<Reference> evaluate(Arrays inputs) const = 0;
  /// Computes the reference on one replica. For a collective, `inputs` has one array per replica.
  virtual std::vector<Reference> evaluate_on(Count /*replica*/, Arrays inputs) const {
    return evaluate(inputs);
  }

  /// How the op runs on slices, if one input is cut along an axis. Empty if it needs that input
  /// whole.
  virtual std::optional<Slicing> slicing(std::size_t /*input*/, Count /*axis*/) const { return {}; }
  /// The same operation on one slice, whose inputs and results have these types.
  virtual SharedOperation for_slice(TensorTypes inputs, const TensorTypes& results) const = 0;
  /// The axis of the first result that forms a batch although no input has one, as in an embedding.
  virtual std::optional<Count> new_batch_axis() const { return {}; }

  /// Whether the results lie in the inputs' memory.
  virtual bool is_view() const { return false; }
  virtual AcrossReplicas across_replicas() const { return AcrossReplicas::No; }
  /// The number of chips that a replica needs, if the op itself names chips. Otherwise 0.
  virtual Count chips_reached() const { return 0; }
  /// Whether every element of an input is certain to be read. A strided window may skip some.
  virtual bool reads_whole(std::size_t /*input*/) const { return false; }
  /// The number of an input's values that are summed into each output, if its shape does not tell.
  virtual std::optional<Count> fan_in(std::size_t /*input*/) const { return {}; }
  /// Whether the op needs much code on the tiles, as a product or a norm does. Outlining saves most
  /// on such ops.
  virtual bool has_large_code() const { return false; }
  /// The rank of the candidate plan that the user asks for. 0 is the best.
  virtual Count plan_rank() const { return 0; }

  /// Weights that the op creates itself. They are appended to its inputs.
  virtual std::span<const OwnWeight> own_weights() const { return {}; }
  /// Whether the first result is stored in a packed format, which no other op can read.
  virtual bool has_packed_result() const { return false; }
  /// Converts a packed result to the shape that the user expects.
  virtual Array unpacked(const Array& result) const { return result; }

  /// Whether the tiles compute an integer result in floats. That is exact only for small values,
  /// and `evaluate` refuses the others.
  virtual bool has_integers_in_floats() const { return false; }

  /// Whether the two have the same kind, attributes and input types.
  bool equals(const Operation& other) const {
    return m_inputs == other.m_inputs && has_attributes_of(other);
  }

 private:
  virtual bool has_attributes_of(const Operation& other) const = 0;

  TensorTypes m_inputs;
};

}  // namespace tilesim::compiler
