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

/// The values that a tensor should hold, worked out in double precision, and how close the tiles
/// must come. An element's error is its distance divided by the larger of its size and `magnitude`.
struct Reference {
  Array values;
  double magnitude = 0;  ///< The size of the terms behind an element, which cancelling may hide.
  double tolerance = 0;
};

/// A weight that an op creates itself, such as a sparse layer's. It is empty if the op needs none.
struct OwnWeight {
  TensorType type{{0}};
  std::function<Array()> values{};
};

/// How an op runs on slices of a batch.
struct Slicing {
  /// The axis along which each input is cut. None for an input that every slice needs whole.
  std::vector<std::optional<Count>> input_axes;
  /// The axis along which each result is joined. None if each slice gives a partial result.
  std::vector<std::optional<Count>> result_axes{};
  kernels::ReduceFunction combiner =
      kernels::ReduceFunction::Add;  ///< The reduction that joins partial results.
};

/// Whether an op reads other replicas' data, and if so whether all then hold the same result.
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
  /// For printing, such as "axis=0, start=2, stop=4".
  virtual std::string attributes_text() const = 0;

  /// The op's own weights are not among them.
  const TensorTypes& input_types() const { return m_inputs; }
  virtual TensorTypes result_types() const = 0;

  /// Useful floating-point operations.
  virtual Count flops() const = 0;

  /// The reference for each result. Its tolerance allows for this op's rounding alone.
  virtual std::vector<Reference> evaluate(Arrays inputs) const = 0;
  /// The reference on one replica. A collective is given its input from every replica.
  virtual std::vector<Reference> evaluate_on(Count /*replica*/, Arrays inputs) const {
    return evaluate(inputs);
  }

  /// How the op runs if one input is cut along an axis. None if it needs that input whole.
  virtual std::optional<Slicing> slicing(std::size_t /*input*/, Count /*axis*/) const { return {}; }
  /// The same operation on one slice, whose inputs and results have these types.
  virtual SharedOperation for_slice(TensorTypes inputs, const TensorTypes& results) const = 0;
  /// The axis of the first result that is a batch, although no input has one.
  virtual std::optional<Count> new_batch_axis() const { return {}; }

  /// Whether the results lie in the inputs' memory.
  virtual bool is_view() const { return false; }
  virtual AcrossReplicas across_replicas() const { return AcrossReplicas::No; }
  /// The chips that a replica needs, if the op itself names some.
  virtual Count chips_reached() const { return 0; }
  /// Whether every element of an input is certain to be read. A strided window may skip some.
  virtual bool reads_whole(std::size_t /*input*/) const { return false; }
  /// How many values of an input add into each output, if its shape alone does not tell.
  virtual std::optional<Count> fan_in(std::size_t /*input*/) const { return {}; }
  /// Which of its planner's candidates the user asks for. 0 is the best.
  virtual Count plan_rank() const { return 0; }

  /// Weights that the op creates itself. They are appended to its inputs.
  virtual std::span<const OwnWeight> own_weights() const { return {}; }
  /// Whether the first result is stored in a packed format, which no other op can read.
  virtual bool has_packed_result() const { return false; }
  /// A packed result, in the shape that the user expects.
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
