#include "models/compiler/planners/reduction/plan.hpp"

#include "models/compiler/planners/reduction/group.hpp"
#include "models/compiler/planners/reduction/sharing.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler::reduction {
namespace {

/// The positions of the requests that merge into one group.
using Members = std::vector<Count>;

bool can_merge(const Contract& a, const Contract& b) {
  const auto traits = [](const Contract& contract) {
    return std::tuple(contract.rows(), contract.input.element, contract.output_type(),
                      contract.stated_type.has_value(), contract.function, contract.update,
                      contract.scale, contract.in_vertex_type(), contract.inter_tile_type());
  };
  return a.input.elements() > 0 && b.input.elements() > 0 && traits(a) == traits(b);
}

std::vector<Members> merged_groups(std::span<const Request> requests) {
  std::vector<Members> groups;
  for (Count i = 0; i < std::ssize(requests); ++i) {
    const auto group = std::ranges::find_if(groups, [&](const Members& members) {
      return can_merge(requests[members.front()].contract, requests[i].contract);
    });
    if (group == groups.end()) {
      groups.push_back({i});
    } else {
      group->push_back(i);
    }
  }
  return groups;
}

/// Describes the output spans that `place` created as a tensor.
PlanTensor created_output(const PlanBuilder& builder, const Layout& order,
                          std::span<const Span> spans) {
  PlanTensor tensor;
  std::vector<Buffer> buffers;
  std::vector<Stretch> stretches;
  if (!spans.empty()) {
    const auto [first, last] = std::ranges::minmax(spans, {}, &Span::variable);
    tensor.first = first.variable;
    for (Count id = index(first.variable); id <= index(last.variable); ++id) {
      const PlanVariable& variable = builder[id_at<VariableId>(id)];
      buffers.push_back({variable.tile, variable.elements});
    }
  }
  std::vector<Span> joined;
  for (const Span& span : spans) {
    append(joined, span);
  }
  stretches.reserve(joined.size());
  for (const Span& span : joined) {
    stretches.push_back({span.columns, index(span.variable) - index(tensor.first), span.offset});
  }
  tensor.layout = share(dealt(order, std::move(buffers), stretches));
  return tensor;
}

/// The stages that some rounds belong to. A stage with two compute sets is named once.
std::vector<std::string> stage_names(std::span<const Round> rounds) {
  std::vector<std::string> names;
  for (const Round& round : rounds) {
    const bool is_second_compute_set =
        round.moves.empty() && !names.empty() && names.back() == round.stage;
    if (!is_second_compute_set) {
      names.push_back(round.stage);
    }
  }
  return names;
}

template <class Item>
void move_all(std::vector<Item>& from, std::vector<Item>& to) {
  if (to.empty()) {
    to = std::move(from);
  } else {
    std::ranges::move(from, std::back_inserter(to));
  }
}

class Planner {
 public:
  Planner(std::span<const Request> requests, const Machine& machine, TileSet tiles)
      : m_requests(requests), m_builder(machine, tiles) {
    m_plan.outcomes.resize(requests.size());
  }

  Plan run() && {
    const std::vector<Members> groups = merged_groups(m_requests);
    for (Count number = 0; number < std::ssize(groups); ++number) {
      const Count quota = worker_quota(std::ssize(groups[number]), std::ssize(m_requests),
                                       std::ssize(groups), m_builder.machine().tile.workers);
      plan_group(groups[number], number, quota);
    }
    m_plan.variables = std::move(m_builder).take_variables();
    return std::move(m_plan);
  }

 private:
  void plan_group(const Members& members, Count number, Count quota) {
    const Contract& contract = m_requests[members.front()].contract;
    Group group{&contract, 0, quota, {}, {}, scale_of(members.front())};
    std::vector<PartialsPattern> output;
    Layout order;
    for (const Count member : members) {
      const Request& request = m_requests[member];
      order = column_order(*request.input, request.contract);
      add_member(group, output, member, order);
    }
    group.output = spans_of(output);

    GroupPlan planned = contract.rows() > 1 && group.columns > 0
                            ? plan_stages(m_builder, std::move(group))
                            : plan_without_reducing(m_builder, group);
    for (const Count member : members) {
      Outcome& outcome = m_plan.outcomes[member];
      if (!outcome.output.layout) {
        outcome.output = created_output(m_builder, order, planned.output);
      }
      outcome.group = number;
      outcome.quota = quota;
      outcome.stages = stage_names(planned.rounds);
    }
    share_rounds(std::move(planned.rounds), contract.rows() == 1);
  }

  ScaleSource scale_of(Count member) {
    const Request& request = m_requests[member];
    if (!request.contract.scale) {
      return {};
    }
    if (!request.scale) {
      return ScaleSource(request.contract.scale->constant);
    }
    m_plan.outcomes[member].scale = m_builder.add_tensor(request.scale, ElementType::Float);
    return ScaleSource(m_plan.outcomes[member].scale);
  }

  void add_member(Group& group, std::vector<PartialsPattern>& output, Count member,
                  const Layout& order) {
    const Request& request = m_requests[member];
    const Contract& contract = request.contract;
    Outcome& outcome = m_plan.outcomes[member];
    outcome.output_type = contract.output_type();
    outcome.input = m_builder.add_tensor(request.input, contract.input.element);
    add_patterns(group.input, outcome.input, reshaped(order, contract.kept_shape()), group.columns);

    // When several requests are planned together, each output is mapped linearly in advance.
    SharedLayout layout = request.output;
    if (!layout && m_requests.size() > 1) {
      const TileSet tiles = m_builder.tiles();
      layout = share(
          dealt(order, linear_output_parts(contract.columns(), outcome.output_type, tiles), tiles));
    }
    if (layout) {
      outcome.output = m_builder.add_tensor(layout, outcome.output_type);
      add_patterns(output, outcome.output, reshaped(order, layout->shape), group.columns);
    }
    group.columns += contract.columns();
  }

  /// Merges a group's rounds into the plan's, so that the groups share their i-th compute set. A
  /// round of copies alone merges in the same way. If `is_barrier` is set, as for a group of one
  /// row, the rounds are appended instead, and later groups start after them.
  void share_rounds(std::vector<Round> rounds, bool is_barrier) {
    std::size_t position = is_barrier ? m_plan.rounds.size() : m_first_shared_round;
    for (Round& round : rounds) {
      if (position == m_plan.rounds.size()) {
        m_plan.rounds.push_back({round.stage});
      }
      Round& shared = m_plan.rounds[position++];
      if (shared.tasks.empty() && !round.tasks.empty()) {
        shared.stage = round.stage;
      }
      move_all(round.moves, shared.moves);
      move_all(round.gathers, shared.gathers);
      move_all(round.tasks, shared.tasks);
      move_all(round.scatters, shared.scatters);
    }
    if (is_barrier) {
      m_first_shared_round = m_plan.rounds.size();
    }
  }

  std::span<const Request> m_requests;
  PlanBuilder m_builder;
  Plan m_plan;
  std::size_t m_first_shared_round = 0;  ///< The round at which the next group starts.
};

}  // namespace

Count Plan::compute_sets() const {
  return std::ranges::count_if(rounds, [](const Round& round) { return !round.tasks.empty(); });
}

Plan plan_partials(const TypedLayout& partials, const TypedLayout& sums, bool update,
                   const Machine& machine, TileSet tiles) {
  Contract contract{.input = {partials.layout->shape, partials.type},
                    .supplied_output = TensorType{sums.layout->shape, sums.type},
                    .update = update,
                    .in_vertex_partials = partials.type,
                    .inter_tile_partials = partials.type};
  if (partials.layout->shape.size() > sums.layout->shape.size()) {
    contract.dims = {0};
  }
  return plan(std::array{Request{contract, partials.layout, sums.layout}}, machine, tiles);
}

Plan in_one_phase(Plan plan, const std::string& phase) {
  for (Round& round : plan.rounds) {
    round.stage = phase;
    round.one_phase = true;
  }
  return plan;
}

Plan plan(std::span<const Request> requests, const Machine& machine, TileSet tiles) {
  for (const Request& request : requests) {
    request.contract.check();
  }
  return Planner(requests, machine, tiles).run();
}

std::vector<Interval> rounds_by_variable(const Plan& plan) {
  std::vector<Interval> lives(plan.variables.size(), {INT64_MAX, 0});
  for (Count round = 0; round < std::ssize(plan.rounds); ++round) {
    for_each_variable(plan.rounds[round], [&](VariableId id) {
      Interval& life = lives[index(id)];
      life = {std::min(life.begin, round), round + 1};
    });
  }
  return lives;
}

}  // namespace tilesim::compiler::reduction
