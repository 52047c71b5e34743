#include "models/compiler/ir/multi_transfer.hpp"

#include <map>
#include <set>

#include "models/core/errors.hpp"

namespace tilesim::compiler {

void MultiTransfer::add(Descriptor descriptor) {
  m_first_inputs.push_back(m_first_inputs.back() + descriptor.inputs);
  m_first_outputs.push_back(m_first_outputs.back() + descriptor.outputs());
  m_descriptors.push_back(std::move(descriptor));
}

MultiTransfer::Operand MultiTransfer::find(const std::vector<Count>& firsts, Count position) {
  ensure(position >= 0 && position < firsts.back(), "a transfer has no operand of that index");
  const auto first = std::ranges::upper_bound(firsts, position) - 1;
  return {first - firsts.begin(), position - *first};
}

bool MultiTransfer::modifies(Count input_position) const {
  const Operand operand = input(input_position);
  return m_descriptors[operand.descriptor].in_place && operand.position == 0;
}

std::optional<Count> MultiTransfer::aliased_input(Count output_position) const {
  const Count descriptor = output(output_position).descriptor;
  return m_descriptors[descriptor].in_place ? std::optional(first_input(descriptor)) : std::nullopt;
}

bool MultiTransfer::has_side_effect() const {
  return std::ranges::any_of(m_descriptors, &Descriptor::has_side_effect);
}

std::vector<bool> MultiTransfer::replica_equality(const std::vector<bool>& of_inputs) const {
  std::vector<bool> of_outputs;
  for (Count i = 0; i < std::ssize(m_descriptors); ++i) {
    const Descriptor& descriptor = m_descriptors[i];
    const auto own = of_inputs.begin() + first_input(i);
    const bool reads_alike = descriptor.medium == Medium::Host ||
                             std::all_of(own, own + descriptor.inputs, std::identity{});
    of_outputs.insert(of_outputs.end(), descriptor.outputs(), descriptor.is_uniform && reads_alike);
  }
  return of_outputs;
}

std::vector<MultiTransfer::ShardingGroup> MultiTransfer::sharding_groups() const {
  std::vector<ShardingGroup> groups;
  for (Count i = 0; i < std::ssize(m_descriptors); ++i) {
    ShardingGroup& group = groups.emplace_back();
    if (m_descriptors[i].inputs > 0) {
      group.inputs.push_back(first_input(i));
    }
    if (m_descriptors[i].outputs() > 0) {
      group.outputs.push_back(first_output(i));
    }
  }
  return groups;
}

std::vector<Count> MultiTransfer::staging_buffers() const {
  std::map<std::tuple<Medium, Count, Direction>, Count> known;
  std::vector<Count> buffers;
  for (const Descriptor& descriptor : m_descriptors) {
    const std::tuple key{descriptor.medium, descriptor.portion.tensor, descriptor.direction};
    buffers.push_back(known.try_emplace(key, std::ssize(known)).first->second);
  }
  return buffers;
}

std::vector<Interval> MultiTransfer::segments() const {
  std::vector<Interval> segments;
  std::set<Count> in_use;
  for (const Count buffer : staging_buffers()) {
    if (segments.empty() || in_use.contains(buffer)) {
      const Count begin = segments.empty() ? 0 : segments.back().end;
      segments.push_back({begin, begin});
      in_use.clear();
    }
    in_use.insert(buffer);
    ++segments.back().end;
  }
  return segments;
}

}  // namespace tilesim::compiler
