#pragma once

#include <variant>

#include "models/compiler/ops/operation_of.hpp"
#include "models/core/units.hpp"

namespace tilesim::compiler {

struct RawMessage {
  TileId sender{};
  std::vector<TileId> receivers;  ///< In ascending order. The sender may be among them.
  Bytes bytes;

  bool operator==(const RawMessage&) const = default;
};

/// Messages of one size among the first `tiles` tiles of some chips.
struct TrafficPattern {
  enum class Kind : std::uint8_t { Broadcast, Gather, Scatter, AllToAll, Permutation, Mirror };
  static constexpr auto names = std::to_array<std::string_view>(
      {"broadcast", "gather", "scatter", "all_to_all", "permutation", "mirror"});

  Kind kind{};
  Count tiles = 1;
  Bytes bytes;
  Count seed = 0;              ///< The seed of a random permutation.
  std::vector<Count> chips{};  ///< The chips that take part. Empty for the op's own chip.

  bool operator==(const TrafficPattern&) const = default;
};

struct RawExchangeAttributes {
  std::variant<TrafficPattern, std::vector<RawMessage>> traffic;

  bool operator==(const RawExchangeAttributes&) const = default;
};

/// Raw traffic, for measuring the fabric. Its messages carry no tensor and need no buffers.
class RawExchange final : public OperationOf<RawExchange, RawExchangeAttributes> {
 public:
  RawExchange(RawExchangeAttributes given, TensorTypes inputs);

  std::string_view name() const override { return "exchange"; }
  std::string attributes_text() const override;
  TensorTypes result_types() const override;
  Count flops() const override;
  std::vector<Reference> evaluate(Arrays inputs) const override;
  Count chips_reached() const override;
};

SharedOperation make_operation(const RawExchangeAttributes& attributes, const TensorTypes& inputs);

}  // namespace tilesim::compiler
