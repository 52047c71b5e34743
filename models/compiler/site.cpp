#include "models/compiler/site.hpp"

#include <ranges>

namespace tilesim {

Site::Site(const Workload& given_workload, const Machine& given_machine, bool lowers)
    : workload(given_workload),
      graph(workload.schedule.graph),
      machine(given_machine),
      prices(machine),
      cache(workload.schedule, machine, workload.run.compute_tiles(machine)),
      storage(graph),
      m_tensors(graph.values.size()),
      m_first_readers(graph.values.size()) {
  compiled.tasks.resize(graph.ops.size());
  for (Count chip = 0; lowers && chip < workload.schedule.chips; ++chip) {
    m_builders.emplace_back(machine);
  }
  for (const Unit& unit : std::views::reverse(workload.schedule.order)) {
    for (const ValueId input : graph[unit.front()].inputs) {
      m_first_readers[index(input)] = unit.front();
    }
  }
  for (Count i = 0; i < std::ssize(graph.values); ++i) {
    const auto id = id_at<ValueId>(i);
    if (const SharedLayout layout = is_resident(graph[id]) ? mapped(id) : nullptr) {
      settled(id, layout);
    }
  }
}

bool Site::is_resident(const Value& value) const {
  return !value.producer && value.portion &&
         graph.supplies[value.portion->tensor].location == Location::Chip;
}

TileSet Site::tiles_of(TileGroup group) const {
  return group == TileGroup::Io ? workload.run.io_tile_set(machine)
                                : workload.run.compute_tiles(machine);
}

void Site::charge_to(OwnerId owner, std::string name) {
  m_owner = owner;
  m_owner_name = std::move(name);
}

Builder& Site::builder_of(Count chip) {
  m_builders[chip].charge_to(m_owner, m_owner_name);
  return m_builders[chip];
}

void Site::write(Count chip, TileSet tiles, Interval turns, const Writer& writer) {
  if (m_builders.empty()) {
    return;
  }
  Builder& builder = builder_of(chip);
  builder.run_on(tiles);
  if (workload.schedule.lag == 0) {
    writer(builder);
  } else {
    builder.guard(turns, [&] { writer(builder); });
  }
}

Tensor Site::new_tensor(Count chip, const SharedLayout& layout, ElementType type,
                        const Labeller& labeller) {
  if (m_builders.empty()) {
    return {layout, type, {}};
  }
  Builder& builder = builder_of(chip);
  return builder.add_tensor(layout, type, labeller(builder));
}

SharedLayout Site::linear(ValueId id) {
  return cache.canonical(share(linear_layout(graph[id].type, tiles_of(graph[id].place.tiles))));
}

SharedLayout Site::mapped(ValueId id) {
  const std::optional<Portion>& portion = graph[id].portion;
  if (!portion || !workload.sources[portion->tensor].mapping) {
    return nullptr;
  }
  return cache.canonical(share(workload.sources[portion->tensor].mapping(graph[id].type)));
}

SharedLayout Site::wished(ValueId id) {
  const std::optional<OpId> first = m_first_readers[index(id)];
  if (!first || graph[*first].role != Role::Planned) {
    return nullptr;
  }
  const Op& reader = graph[*first];
  if (!workload.schedule.definition_of(reader).kind->chooses_layouts) {
    return nullptr;
  }
  const auto plan =
      blaming(reader.origin, "ops." + reader.name, [&] { return cache.peek(reader); });
  const auto position = std::ranges::find(reader.inputs, id) - reader.inputs.begin();
  return cache.home_of(plan->plan->members.front().inputs[position]);
}

const Tensor& Site::settled(ValueId id, const SharedLayout& layout) {
  Tensor& tensor = (*this)[id];
  if (tensor.layout) {
    return tensor;
  }
  const Value& value = graph[id];
  const SharedLayout own = mapped(id);
  tensor =
      new_tensor(value.place.chip, own ? own : (layout ? layout : linear(id)), value.type.element,
                 [&](Builder& builder) { return builder.tensor_label(value.name); });
  if (m_builders.empty()) {
    return tensor;
  }
  Builder& builder = m_builders[value.place.chip];
  if (value.is_carried) {
    builder.mark_carried(tensor);
  } else if (is_resident(value)) {
    builder.mark_preloaded(tensor);
    if (graph.supplies[value.portion->tensor].is_weight) {
      builder.mark_kept(tensor);
    }
    compiled.residents.push_back({*value.portion, value.place.chip, tensor});
  }
  return tensor;
}

void Site::release_inputs(const Op& op) {
  storage.after(op);
  for (const ValueId input : op.inputs) {
    if (!storage.is_needed(input) && graph[input].producer) {
      (*this)[input] = {};
    }
  }
}

Compiled Site::finish() && {
  for (Count i = 0; i < std::ssize(graph.values); ++i) {
    if (is_resident(graph.values[i])) {
      settled(id_at<ValueId>(i));
    }
  }
  if (m_builders.empty()) {
    return std::move(compiled);
  }
  for (const Output& output : graph.outputs) {
    const Count chip = graph[output.value].place.chip;
    compiled.outputs.push_back({output.portion, chip, (*this)[output.value]});
    m_builders[chip].mark_kept((*this)[output.value]);
    // Ops that lag further run on after its last step.
    if (workload.schedule.lag > 0) {
      m_builders[chip].mark_carried((*this)[output.value]);
    }
  }
  for (Builder& builder : m_builders) {
    if (workload.run.steps > 1) {
      builder.loop_over_steps(workload.run.steps, workload.schedule.lag);
    }
    compiled.programs.push_back(std::move(builder).finish());
  }
  return std::move(compiled);
}

}  // namespace tilesim
