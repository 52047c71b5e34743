#include "sim/run/memory_bound.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "sim/run/training_memory.hpp"

namespace tilesim::run {
namespace {

// Each unit of the schedule has two moments: its start and its end.
constexpr Count start_of(Count unit) {
  return 2 * unit;
}
constexpr Count end_of(Count unit) {
  return 2 * unit + 1;
}

/// Finds the moments at which the whole of each value is certain to be in memory. Parts of a value
/// may live longer, which a lower bound can ignore.
class CertainLifetimes {
 public:
  explicit CertainLifetimes(const compiler::Workload& workload)
      : m_schedule(workload.schedule),
        m_graph(m_schedule.graph),
        m_is_isolated(workload.run.isolate),
        m_is_training(workload.run.train.has_value()),
        m_aliases(m_graph.first_aliases()),
        m_last_moment(start_of(std::ssize(m_schedule.order))),
        m_lives(m_graph.values.size()) {}

  /// The lifetimes, by value. A value stored in another's memory has none.
  std::vector<Lifetime> find() && {
    for (const compiler::Output& output : m_graph.outputs) {
      if (!m_is_isolated) {
        need_until(output.value, m_last_moment);
      }
    }
    for (Count unit = std::ssize(m_schedule.order) - 1; unit >= 0; --unit) {
      for (const compiler::OpId op : std::views::reverse(m_schedule.order[unit])) {
        add_op(m_graph[op], unit);
      }
    }
    for (std::size_t i = 0; i < m_lives.size(); ++i) {
      if (is_resident(m_graph, m_graph.values[i]) && m_aliases[i] == id_at<compiler::ValueId>(i)) {
        add_resident(m_graph.values[i], m_lives[i]);
      }
    }
    if (m_is_training) {
      add_waiting_values();
      drop_values_in_state();
    }
    return std::move(m_lives);
  }

  static bool is_resident(const compiler::Graph& graph, const compiler::Value& value) {
    return !value.producer && value.portion &&
           graph.source_traits[value.portion->tensor].location == compiler::Location::Chip;
  }

 private:
  void need_until(compiler::ValueId value, Count moment) {
    Count& last = m_lives[index(m_aliases[index(value)])].last;
    last = std::max(last, moment);
  }

  /// Adds an op. All the readers of its results must have been added already.
  void add_op(const compiler::Op& op, Count unit) {
    if (op.is_view) {
      add_view(op);
      return;
    }
    for (std::size_t i = 0; i < op.results.size(); ++i) {
      if (op.aliased_inputs(i).empty()) {
        m_lives[index(op.results[i])].first = end_of(unit);
      }
      if (std::ranges::count(m_graph.outputs, op.results[i], &compiler::Output::value) > 0) {
        need_until(op.results[i], end_of(unit));
      }
    }
    for (std::size_t i = 0; i < op.inputs.size(); ++i) {
      if (reads_whole(op, i)) {
        need_until(op.inputs[i], start_of(unit));
      }
    }
  }

  /// A view that covers all of its inputs keeps them live for as long as it is live itself.
  void add_view(const compiler::Op& view) {
    Count elements = 0;
    for (const compiler::ValueId input : view.inputs) {
      elements += m_graph[input].type.elements();
    }
    const compiler::ValueId result = view.results.front();
    if (elements == m_graph[result].type.elements()) {
      for (const compiler::ValueId input : view.inputs) {
        need_until(input, m_lives[index(result)].last);
      }
    }
  }

  bool reads_whole(const compiler::Op& op, std::size_t input) const {
    if (op.category == compiler::OpCategory::Update) {
      return input > 0;  // The old state may have been overwritten in place already.
    }
    return op.category != compiler::OpCategory::Compute || op.operation->reads_whole(input);
  }

  void add_resident(const compiler::Value& value, Lifetime& life) const {
    if (m_is_isolated) {
      life = life.last < 0 ? Lifetime{} : Lifetime{life.last, life.last};
      return;
    }
    const compiler::SourceTraits& traits = m_graph.source_traits[value.portion->tensor];
    const bool is_read = life.last >= 0;
    const bool is_of_training = traits.role != compiler::SourceRole::Given;
    life.include(0);
    if ((traits.is_weight && !traits.is_state) || (is_of_training && is_read)) {
      life.include(m_last_moment);
    }
  }

  /// Stashes, and the buffers between stages, hold their values from turn to turn.
  void add_waiting_values() {
    for (const compiler::Op& op : m_graph.ops) {
      if (op.category != compiler::OpCategory::Copy) {
        continue;
      }
      if (const compiler::Value& value = m_graph[op.results.front()];
          value.slots > 0 || value.is_carried) {
        m_lives[index(op.results.front())] = {0, m_last_moment};
      }
    }
  }

  /// Training's state is counted throughout, so what may be made in its memory must not be: the
  /// sums that grow in an accumulator, and all that the update makes of state.
  void drop_values_in_state() {
    std::vector<bool> is_dropped(m_lives.size());
    for (const compiler::Unit& unit : m_schedule.order) {
      for (const compiler::OpId id : unit) {
        const compiler::Op& op = m_graph[id];
        const auto lends_memory = [&](compiler::ValueId input) {
          return is_dropped[index(input)] || may_overwrite(op, input);
        };
        if (std::ranges::any_of(op.inputs, lends_memory)) {
          for (const compiler::ValueId result : op.results) {
            is_dropped[index(result)] = op.context.role != compiler::OpRole::Forward;
            m_lives[index(result)] = {};
          }
        }
      }
    }
  }

  bool may_overwrite(const compiler::Op& op, compiler::ValueId input) const {
    const compiler::SourceRole role = m_graph.role_of(input);
    if (role == compiler::SourceRole::Given || !is_resident(m_graph, m_graph[input])) {
      return false;
    }
    if (role == compiler::SourceRole::TrainedWeight) {
      return op.context.role == compiler::OpRole::Update;
    }
    return m_graph.source_traits[m_graph[input].portion->tensor].is_state;
  }

  const compiler::Schedule& m_schedule;
  const compiler::Graph& m_graph;
  bool m_is_isolated;
  bool m_is_training;
  std::vector<compiler::ValueId> m_aliases;  ///< By value: the one that stands for its memory.
  Count m_last_moment;
  std::vector<Lifetime> m_lives;
};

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
    if (CertainLifetimes::is_resident(graph, *value) &&
        graph.source_traits[value->portion->tensor].is_weight) {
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
    if (!CertainLifetimes::is_resident(graph, value) || value.place.chip != chip ||
        !lives[i].is_used()) {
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

}  // namespace

MemoryBound memory_bound(const compiler::Workload& workload, const Machine& machine) {
  const compiler::Graph& graph = workload.schedule.graph;
  const compiler::RunSettings& run = workload.run;
  const std::vector<Lifetime> lives = CertainLifetimes(workload).find();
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

}  // namespace tilesim::run
