#pragma once

#include <vector>

#include "models/compiler/ir/place.hpp"
#include "models/program/transfer.hpp"

namespace tilesim::compiler {

/// One load from, or store to, the host or remote memory.
struct Descriptor {
  Direction direction{};
  Medium medium{};
  Portion portion{};  ///< The part that moves. Its tensor names the stream or the remote buffer.
  Place place{};
  /// The number of op inputs that it uses. A store's first is its data, and a load's is its target.
  Count inputs = 0;
  bool in_place = false;  ///< The load overwrites its target, which then becomes its output.
  /// The stream or the remote buffer holds the same data for every replica.
  bool is_uniform = false;
  Count lag = 0;  ///< The first turn of the step loop in which it runs.
  /// For a store of new state: the workload's tensor that it overwrites in remote memory.
  std::optional<Count> state{};
  /// For such a store: the slot from which the last step loads that part of the state. The layout
  /// pass sets it.
  std::optional<Count> shared_slot{};

  Count outputs() const { return direction == Direction::In ? 1 : 0; }
  bool has_side_effect() const { return medium == Medium::Host || direction == Direction::Out; }
};

/// Loads and stores that run as one op. The op's inputs and outputs are those of its descriptors,
/// in order.
class MultiTransfer {
 public:
  /// The descriptor that an input or output of the op belongs to, and its position there.
  struct Operand {
    Count descriptor = 0;
    Count position = 0;

    bool operator==(const Operand&) const = default;
  };

  /// Operands of the op that must be sharded in the same way.
  struct ShardingGroup {
    std::vector<Count> inputs;
    std::vector<Count> outputs;
  };

  void add(Descriptor descriptor);
  const std::vector<Descriptor>& descriptors() const { return m_descriptors; }
  Descriptor& operator[](Count descriptor) { return m_descriptors.at(descriptor); }
  const Descriptor& operator[](Count descriptor) const { return m_descriptors.at(descriptor); }

  /// Finds an input or an output. Both throw an InternalError for a position that is out of range.
  Operand input(Count position) const { return find(m_first_inputs, position); }
  Operand output(Count position) const { return find(m_first_outputs, position); }
  Count first_input(Count descriptor) const { return m_first_inputs.at(descriptor); }
  Count first_output(Count descriptor) const { return m_first_outputs.at(descriptor); }

  /// Whether an input is overwritten, which is always in full.
  bool modifies(Count input_position) const;
  /// The input whose memory an output takes over, if the load is in place.
  std::optional<Count> aliased_input(Count output_position) const;

  /// Whether any descriptor stores, or reads a host stream. Otherwise the op is pruned if nothing
  /// reads its outputs.
  bool has_side_effect() const;

  /// For each output, whether it is equal on all replicas. `of_inputs` says the same of each input.
  std::vector<bool> replica_equality(const std::vector<bool>& of_inputs) const;

  /// The sharding groups, one for each descriptor.
  std::vector<ShardingGroup> sharding_groups() const;

  /// For each descriptor, the number of the staging tensor (landing pad) that it uses. There is one
  /// for each stream or remote buffer, and each direction.
  std::vector<Count> staging_buffers() const;

  /// The ranges of descriptors that share one sync. A new range starts where a staging tensor would
  /// be used twice.
  std::vector<Interval> segments() const;

 private:
  static Operand find(const std::vector<Count>& firsts, Count position);

  std::vector<Descriptor> m_descriptors;
  /// The position of each descriptor's first input, followed by the total.
  std::vector<Count> m_first_inputs{0};
  std::vector<Count> m_first_outputs{0};
};

}  // namespace tilesim::compiler
