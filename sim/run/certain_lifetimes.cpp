#include "sim/run/certain_lifetimes.hpp"

#include <algorithm>
#include <ranges>

namespace tilesim::run {
namespace {

// Each unit of the schedule has two moments: its start and its end.
constexpr Count start_of(Count unit) {
  return 2 * unit;
}
constexpr Count end_of(Count unit) {
  return 2 * unit + 1;
}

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

}  // namespace

bool is_resident(const compiler::Graph& graph, const compiler::Value& value) {
  return !value.producer && value.portion &&
         graph.source_traits[value.portion->tensor].location == compiler::Location::Chip;
}

std::vector<Lifetime> certain_lifetimes(const compiler::Workload& workload) {
  return CertainLifetimes(workload).find();
}

}  // namespace tilesim::run
