#pragma once

#include <vector>

#include "models/compiler/ir/place.hpp"
#include "models/program/transfer.hpp"

namespace tilesim::compiler {

/// One load from, or store to, the host or remote memory.
struct Descriptor {
  Direction direction{};
  Medium medium{};
  Portion portion{};  ///< Its tensor is the resource: a stream, or a remote buffer of slots.
  Place place{};
  Count inputs = 0;         ///< A store's first is its data, and a load's is its target.
  bool in_place = false;    ///< A load that overwrites its target, and gives that as its output.
  bool is_uniform = false;  ///< The resource holds the same for every replica.
  Count lag = 0;            ///< As for an op.
  /// For a store of new state: the workload's tensor that it overwrites in remote memory.
  std::optional<Count> state{};
  /// The slot from which the last step loads that part of the state. The layout pass finds it.
  std::optional<Count> shared_slot{};

  Count outputs() const { return direction == Direction::In ? 1 : 0; }
  bool has_side_effect() const { return medium == Medium::Host || direction == Direction::Out; }
};

/// Descriptors that run as one op. Its inputs and outputs are theirs, in turn.
class MultiTransfer {
 public:
  /// An input or an output of the op, as one of a descriptor's.
  struct Operand {
    Count descriptor = 0;
    Count position = 0;

    bool operator==(const Operand&) const = default;
  };

  /// Operands of the op that must be sharded alike.
  struct ShardingGroup {
    std::vector<Count> inputs;
    std::vector<Count> outputs;
  };

  void add(Descriptor descriptor);
  const std::vector<Descriptor>& descriptors() const { return m_descriptors; }
  Descriptor& operator[](Count descriptor) { return m_descriptors.at(descriptor); }
  const Descriptor& operator[](Count descriptor) const { return m_descriptors.at(descriptor); }

  /// Both throw an InternalError for an index that is out of range.
  Operand input(Count position) const { return find(m_first_inputs, position); }
  Operand output(Count position) const { return find(m_first_outputs, position); }
  Count first_input(Count descriptor) const { return m_first_inputs.at(descriptor); }
  Count first_output(Count descriptor) const { return m_first_outputs.at(descriptor); }

  /// Whether an input is overwritten, which is always in full.
  bool modifies(Count input_position) const;
  /// The input in whose memory an output lies, element for element.
  std::optional<Count> aliased_input(Count output_position) const;

  /// An op without a side effect is pruned if nothing reads its outputs.
  bool has_side_effect() const;

  /// By output, whether it is equal on all replicas, given the same of each input.
  std::vector<bool> replica_equality(const std::vector<bool>& of_inputs) const;

  /// One for each descriptor.
  std::vector<ShardingGroup> sharding_groups() const;

  /// By descriptor, the staging tensor (landing pad) that it uses: one for each resource and
  /// direction.
  std::vector<Count> staging_buffers() const;

  /// Stretches of descriptors that share one sync. A new one starts where a staging tensor is
  /// needed again.
  std::vector<Interval> segments() const;

 private:
  static Operand find(const std::vector<Count>& firsts, Count position);

  std::vector<Descriptor> m_descriptors;
  std::vector<Count> m_first_inputs{0};  ///< By descriptor, and then the total.
  std::vector<Count> m_first_outputs{0};
};

}  // namespace tilesim::compiler
