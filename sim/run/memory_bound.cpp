#include "sim/run/memory_bound.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "sim/run/certain_lifetimes.hpp"
#include "sim/run/training_memory.hpp"

namespace tilesim::run {
namespace {

/// The bytes of one value that lie on the tiles in question.
struct LiveValue {
  const compiler::Value* value = nullptr;
  Bytes bytes;
};

/// A stash takes its value's size in each slot.
Bytes held_bytes(const compiler::Value& value) {
  return value.type.bytes() * std::max<Count>(value.slots, 1);
}

MemoryPart part_of_value(const compiler::Graph& graph, const compiler::Value& value) {
  if (value.slots > 0) {
    return MemoryPart::Stashes;
  }
  return value.portion ? memory_part_of(graph.source_traits[value.portion->tensor])
                       : MemoryPart::Activations;
}

/// The workload's tensors that belong to an op, and so cannot be given a location.
std::set<Count> own_tensors_of(const compiler::Workload& workload) {
  std::set<Count> tensors;
  for (const compiler::Op& op : workload.graph.ops) {
    const std::size_t own = op.operation ? op.operation->own_weights().size() : 0;
    for (const compiler::ValueId input : std::span(op.inputs).last(own)) {
      tensors.insert(index(input));
    }
  }
  return tensors;
}

MemoryUser largest_op_in(const compiler::Schedule& schedule, compiler::Place place) {
  const compiler::Graph& graph = schedule.graph;
  MemoryUser largest{};
  for (const compiler::Op& op : graph.ops) {
    // The optimiser's ops are not the user's to make smaller.
    if (op.category != compiler::OpCategory::Compute || op.is_view ||
        op.context.role == compiler::OpRole::Update) {
      continue;
    }
    Bytes bytes;
    for (const compiler::ValueId input : std::set(op.inputs.begin(), op.inputs.end())) {
      if (graph[input].place == place) {
        bytes += graph[input].type.bytes();
      }
    }
    if (bytes > largest.bytes) {
      largest = {op.name, bytes};
    }
  }
  return largest;
}

MemoryBound bound_from(std::span<const LiveValue> live, compiler::Place place, Count tiles,
                       const compiler::Workload& workload, const Machine& machine) {
  const compiler::Graph& graph = workload.schedule.graph;
  const std::set<Count> own_tensors = own_tensors_of(workload);
  MemoryBound bound{.tile_bytes = machine.overhead.stack,
                    .place = place,
                    .tiles = tiles,
                    .largest_op = largest_op_in(workload.schedule, place)};
  std::map<std::string, Bytes> by_name;
  for (const auto& [value, bytes] : live) {
    by_name[value->name] += bytes;
    bound.tensor_bytes += bytes;
    bound.parts[part_of_value(graph, *value)] += bytes;
    if (is_resident(graph, *value) && graph.source_traits[value->portion->tensor].is_weight) {
      bound.weight_bytes += bytes;
      bound.own_weight_bytes += own_tensors.contains(value->portion->tensor) ? bytes : Bytes(0);
    }
  }
  for (const auto& [name, bytes] : by_name) {
    bound.tensors.push_back({name, bytes});
  }
  std::ranges::stable_sort(bound.tensors, std::greater{}, &MemoryUser::bytes);
  bound.tile_bytes += Bytes(ceil_div(bound.tensor_bytes.count(), tiles));
  return bound;
}

/// What is live in one place at its fullest moment.
std::vector<LiveValue> most_live(const compiler::Graph& graph, std::span<const Lifetime> lives,
                                 compiler::Place place) {
  std::vector<std::size_t> values;
  std::map<Count, Bytes> changes;  // By moment.
  for (std::size_t i = 0; i < lives.size(); ++i) {
    if (lives[i].is_used() && graph.values[i].place == place) {
      values.push_back(i);
      changes[lives[i].first] += held_bytes(graph.values[i]);
      changes[lives[i].last + 1] -= held_bytes(graph.values[i]);
    }
  }
  Bytes bytes;
  Bytes most;
  Count fullest_moment = 0;
  for (const auto& [moment, change] : changes) {
    bytes += change;
    if (bytes > most) {
      most = bytes;
      fullest_moment = moment;
    }
  }
  std::vector<LiveValue> live;
  for (const std::size_t i : values) {
    if (lives[i].contains(fullest_moment)) {
      live.push_back({&graph.values[i], held_bytes(graph.values[i])});
    }
  }
  return live;
}

/// The copies of state for the other requests in flight, which are live throughout.
void add_waiting_copies(std::vector<LiveValue>& live, const compiler::Schedule& schedule,
                        compiler::Place place) {
  for (const compiler::Op& op : schedule.graph.ops) {
    if (op.category != compiler::OpCategory::Update) {
      continue;
    }
    const compiler::Value& state = schedule.graph[op.inputs.front()];
    if (const Count waiting = schedule.copies_of(state.portion->tensor) - 1;
        waiting > 0 && state.place == place) {
      live.push_back({&state, state.type.bytes() * waiting});
    }
  }
}

/// What the user's mappings put on a chip's fullest tile, before the program starts.
std::vector<LiveValue> most_mapped(const compiler::Workload& workload,
                                   std::span<const Lifetime> lives, Count chip, Count tiles) {
  const compiler::Graph& graph = workload.schedule.graph;
  std::vector<std::vector<LiveValue>> by_tile(tiles);
  std::vector<Bytes> totals(tiles);
  for (std::size_t i = 0; i < lives.size(); ++i) {
    const compiler::Value& value = graph.values[i];
    if (!is_resident(graph, value) || value.place.chip != chip || !lives[i].is_used()) {
      continue;
    }
    if (const compiler::Mapping& mapping = workload.sources[value.portion->tensor].mapping) {
      const Layout layout = mapping(value.type);
      for (const auto [tile, elements] : layout.buffers) {
        const Bytes bytes = bytes_of(value.type.element, elements) *
                            workload.schedule.copies_of(value.portion->tensor);
        by_tile[index(tile)].push_back({&value, bytes});
        totals[index(tile)] += bytes;
      }
    }
  }
  return by_tile[std::ranges::max_element(totals) - totals.begin()];
}

/// The tensors that lie on the tiles before the program starts. One that several chips hold counts
/// once.
Bytes preloaded_bytes(const compiler::Graph& graph, std::span<const Lifetime> lives) {
  std::map<Count, Bytes> by_tensor;
  for (std::size_t i = 0; i < lives.size(); ++i) {
    if (const compiler::Value& value = graph.values[i];
        is_resident(graph, value) && lives[i].is_used()) {
      Bytes& bytes = by_tensor[value.portion->tensor];
      bytes = std::max(bytes, value.type.bytes());
    }
  }
  Bytes total;
  for (const auto& [tensor, bytes] : by_tensor) {
    total += bytes;
  }
  return total;
}

}  // namespace

MemoryBound memory_bound(const compiler::Workload& workload, const Machine& machine) {
  const compiler::Graph& graph = workload.schedule.graph;
  const compiler::RunSettings& run = workload.run;
  const std::vector<Lifetime> lives = certain_lifetimes(workload);
  std::vector<MemoryBound> bounds;
  const auto add_even_spread = [&](compiler::Place place, Count tiles) {
    std::vector<LiveValue> live = most_live(graph, lives, place);
    add_waiting_copies(live, workload.schedule, place);
    bounds.push_back(bound_from(live, place, tiles, workload, machine));
  };
  for (Count chip = 0; chip < workload.schedule.chips; ++chip) {
    add_even_spread({chip, compiler::TileGroup::Compute}, run.compute_tiles(machine).size);
    if (run.io_tiles > 0) {
      add_even_spread({chip, compiler::TileGroup::Io}, run.io_tiles);
    }
    if (!run.isolate) {
      bounds.push_back(bound_from(most_mapped(workload, lives, chip, machine.tiles), {chip}, 1,
                                  workload, machine));
      bounds.back().is_mapped = true;
    }
  }
  return *std::ranges::max_element(bounds, {}, &MemoryBound::tile_bytes);
}

Bytes least_bytes_on_tiles(const compiler::Workload& workload) {
  const compiler::Graph& graph = workload.schedule.graph;
  const std::vector<Lifetime> lives = certain_lifetimes(workload);
  if (workload.run.place.is_automatic()) {
    return preloaded_bytes(graph, lives);
  }
  Bytes total;
  for (Count chip = 0; chip < workload.schedule.chips; ++chip) {
    for (const auto tiles : {compiler::TileGroup::Compute, compiler::TileGroup::Io}) {
      for (const LiveValue& live : most_live(graph, lives, {chip, tiles})) {
        total += live.bytes;
      }
    }
  }
  return total;
}

}  // namespace tilesim::run
