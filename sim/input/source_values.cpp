#include "sim/input/source_values.hpp"

#include <map>

#include <fmt/format.h>

#include "sim/input/formats/npy.hpp"

namespace tilesim::input {
namespace {

Array random_indices(const TensorType& type, Count range, RandomKey key) {
  const auto bound =
      static_cast<Count>(std::min(static_cast<double>(range), range_of(type.element).highest));
  Array indices(type);
  for (Count i = 0; i < indices.size(); ++i) {
    indices.set(i, static_cast<double>(key.with(i).below(bound)));
  }
  return indices;
}

Array random_values(const compiler::Source& source, RandomKey key) {
  if (source.index_range && is_integer(source.type.element)) {
    return random_indices(source.type, *source.index_range, key);
  }
  const Shape& shape = source.type.shape;
  if (!source.traits.is_weight || shape.size() < 2) {
    return Array::random(source.type, key, 1);
  }
  const Count rows = shape[shape.size() - 2];
  const auto fan_in = static_cast<double>(source.fan_in.value_or(rows));
  return Array::random(source.type, key, initial_weight_bound(fan_in));
}

Array ramp_values(const TensorType& type) {
  Array values(type);
  for (Count i = 0; i < values.size(); ++i) {
    values.set(i, static_cast<double>(i));
  }
  return values;
}

/// Whether a tensor's values are generated on demand, for each step, replica or group.
bool is_generated_on_demand(const compiler::Source& source) {
  const bool varies = compiler::is_streamed(source.traits.location) || source.traits.replica_group;
  return (varies && std::holds_alternative<compiler::RandomData>(source.data)) ||
         std::holds_alternative<compiler::GroupData>(source.data);
}

/// Saturates the values that would overflow a narrower type. Returns whether there were any.
bool clip_to(ElementType type, Array& values) {
  if (type == values.type().element) {
    return false;
  }
  bool clips = false;
  for (Count i = 0; i < values.size(); ++i) {
    if (const double value = values.get(i); !holds(type, value)) {
      values.set(i, saturated(type, value));
      clips = true;
    }
  }
  return clips;
}

std::vector<std::string> notes_on_clipped(std::span<const compiler::Source* const> sources) {
  std::map<ElementType, std::vector<std::string_view>> names;
  for (const compiler::Source* source : sources) {
    names[source->type.element].push_back(source->name);
  }
  std::vector<std::string> notes;
  notes.reserve(names.size());
  for (const auto& [type, of_type] : names) {
    notes.push_back(fmt::format("stored values past the range of {} are clipped to ±{:g} in '{}'",
                                name_of(type), range_of(type).highest, fmt::join(of_type, "', '")));
  }
  return notes;
}

}  // namespace

Array file_values(const compiler::FileData& file, TensorType type) {
  type.shape.insert(type.shape.begin(), file.leading.begin(), file.leading.end());
  Array values = read_npy(file.path, file.origin, type.element);
  if (values.type() != type) {
    throw InputError(file.origin, fmt::format("'{}' changed during the run", file.path),
                     "run again");
  }
  return values;
}

std::vector<std::string> clipping_notes(const compiler::Workload& workload) {
  std::vector<const compiler::Source*> clipped;
  for (const compiler::Source& source : workload.sources) {
    if (source.is_clipped) {
      clipped.push_back(&source);
    }
  }
  return notes_on_clipped(clipped);
}

std::vector<std::string> SourceValues::notes() const {
  return notes_on_clipped(m_newly_clipped);
}

Array SourceValues::held_values(const compiler::Source& source) {
  if (const auto* file = std::get_if<compiler::FileData>(&source.data)) {
    return file_values(*file, source.type);
  }
  if (const auto* number = std::get_if<double>(&source.data)) {
    return Array::filled(source.type, *number);
  }
  if (std::holds_alternative<compiler::RampData>(source.data)) {
    return ramp_values(source.type);
  }
  if (const auto* generated = std::get_if<compiler::GeneratedData>(&source.data)) {
    Array stored = (*generated)();
    if (clip_to(source.type.element, stored) && !source.is_clipped) {
      m_newly_clipped.push_back(&source);
    }
    return converted(stored, source.type.element);
  }
  return random_values(source, RandomKey(m_workload.run.seed).with(source.name));
}

SourceValues::SourceValues(const compiler::Workload& workload) : m_workload(workload) {
  for (const compiler::Source& source : workload.sources) {
    m_held.push_back(is_generated_on_demand(source)
                         ? nullptr
                         : std::make_shared<const Array>(held_values(source)));
  }
}

bool SourceValues::changes(Count tensor) const {
  return !m_held[tensor] || m_held[tensor]->type() != m_workload.sources[tensor].type;
}

std::shared_ptr<const Array> SourceValues::at(Count tensor, Count step, Count replica) const {
  if (!changes(tensor)) {
    return m_held[tensor];
  }
  const compiler::Source& source = m_workload.sources[tensor];
  const bool is_broadcast = source.traits.location == compiler::Location::Broadcast;
  const std::optional<ReplicaGroup>& group = source.traits.replica_group;
  const Count in_stream = is_broadcast ? step : step * m_workload.run.replicas + replica;
  const Count turn = group ? group->group_of(replica) : in_stream;
  if (std::holds_alternative<compiler::GroupData>(source.data)) {
    return std::make_shared<const Array>(
        Array::filled(source.type, group ? static_cast<double>(turn) : 0));
  }
  if (!m_held[tensor]) {
    const RandomKey key = RandomKey(m_workload.run.seed).with(source.name);
    return std::make_shared<const Array>(random_values(source, key.with(turn)));
  }
  Array values(source.type);
  const Count size = std::ssize(values.bytes());
  std::ranges::copy(m_held[tensor]->bytes().subspan(turn * size, size), values.bytes().begin());
  return std::make_shared<const Array>(std::move(values));
}

std::vector<compiler::PerReplica<Array>> SourceValues::in_step(Count step) const {
  std::vector<compiler::PerReplica<Array>> all(m_held.size());
  for (Count tensor = 0; tensor < std::ssize(all); ++tensor) {
    const compiler::SourceTraits& traits = m_workload.sources[tensor].traits;
    const bool differs = traits.location == compiler::Location::Host || traits.replica_group;
    for (Count replica = 0; replica < m_workload.run.replicas; ++replica) {
      all[tensor].push_back(replica == 0 || differs ? at(tensor, step, replica)
                                                    : all[tensor].front());
    }
  }
  return all;
}

bool SourceValues::change_with_steps() const {
  for (Count tensor = 0; tensor < std::ssize(m_held); ++tensor) {
    if (changes(tensor) && compiler::is_streamed(m_workload.sources[tensor].traits.location)) {
      return true;
    }
  }
  return false;
}

}  // namespace tilesim::input
