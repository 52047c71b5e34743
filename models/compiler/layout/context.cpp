#include "models/compiler/layout/context.hpp"

#include <ranges>

#include "models/compiler/ops/lookup.hpp"
#include "models/compiler/ops/views.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace {

/// Whether an input is the table of a scatter, which can take the layout that the result's readers
/// want.
bool changes_in_place(const Op& op, ValueId input) {
  return is_scatter(op.operation) && op.inputs.front() == input;
}

}  // namespace

SharedLayout ModuleContext::without_padding(const SharedLayout& layout) {
  const SharedLayout dense = tilesim::without_padding(layout);
  return dense == layout ? layout : cache.canonical(dense);
}

LayoutContext::LayoutContext(ModuleContext& given_shared, const Function& function)
    : shared(given_shared),
      graph(function.graph),
      uses(graph),
      m_aliases(graph.first_aliases()),
      m_tensors(graph.values.size()),
      m_first_readers(graph.values.size()) {
  for (const Unit& unit : std::views::reverse(function.order)) {
    const Op& op = graph[unit.front()];
    // Updates and stores take a value in any layout, so they count only if nothing else reads it.
    const bool takes_any = op.category == OpCategory::Update || op.category == OpCategory::Transfer;
    for (const ValueId input : op.inputs) {
      std::optional<OpId>& first = m_first_readers[index(input)];
      first = takes_any && first ? first : unit.front();
    }
    if (op.category == OpCategory::Update) {
      m_replaced_states.emplace(op.inputs.back(), op.inputs.front());
    }
  }
  if (&function == &shared.module.main) {
    for (const Output& output : graph.outputs) {
      m_outputs.emplace(output.value, output.portion);
    }
  }
}

bool LayoutContext::is_resident(ValueId id) const {
  const Value& value = graph[id];
  return !value.producer && value.portion &&
         graph.source_traits[value.portion->tensor].location == Location::Chip;
}

std::optional<TensorId> LayoutContext::state_replaced_by(ValueId id) const {
  const auto state = m_replaced_states.find(id);
  const bool is_free = state != m_replaced_states.end() && uses.awaits_only_update(state->second);
  return is_free ? find(state->second) : std::nullopt;
}

TileSet LayoutContext::tiles_of(TileGroup group) const {
  const RunSettings& run = shared.workload.run;
  return group == TileGroup::Io ? run.io_tile_set(shared.machine)
                                : run.compute_tiles(shared.machine);
}

void LayoutContext::charge_to(OwnerId owner, std::string name) {
  m_owner = owner;
  m_owner_name = std::move(name);
}

void LayoutContext::emit(Count chip, TileSet tiles, Turns turns, Content content) {
  instructions.push_back({m_owner, m_owner_name, chip, tiles, turns, std::move(content)});
  if (!is_provisional) {
    shared.preview(instructions.back(), shared.planned);
  }
}

void LayoutContext::emit_for(const Op& op, Content content) {
  emit(op.context.chip, tiles_of(TileGroup::Compute), turns_of(op.lag), std::move(content));
}

TensorId LayoutContext::add_tensor(PlannedTensor tensor) {
  if (tensor.storage) {
    tensor.storage->owner = m_owner;
  }
  shared.planned.tensors.push_back(std::move(tensor));
  return id_at<TensorId>(std::ssize(shared.planned.tensors) - 1);
}

TensorId LayoutContext::add_temporary(Count chip, const SharedLayout& layout, ElementType type,
                                      std::string role, Purpose purpose) {
  return add_tensor({layout, type, chip, Storage{m_owner_name, std::move(role), purpose}});
}

SharedLayout LayoutContext::fixed_layout(ValueId id) {
  if (const std::optional<TensorId> tensor = find(id)) {
    return layout_of(*tensor);
  }
  return mapped_layout(id);
}

void LayoutContext::assign(ValueId id, TensorId tensor) {
  m_tensors[index(m_aliases[index(id)])] = tensor;
  for (auto [output, end] = m_outputs.equal_range(id); output != end; ++output) {
    shared.planned.outputs.push_back({output->second, tensor});
  }
}

TensorId LayoutContext::allocate(ValueId id, const SharedLayout& layout) {
  if (const std::optional<TensorId> known = find(id)) {
    return *known;
  }
  const Value& value = graph[id];
  SharedLayout chosen = mapped_layout(id);
  if (!chosen) {
    chosen = layout ? layout : linear_layout_of(id);
  }
  Storage storage{.name = value.name, .is_carried = value.is_carried};
  storage.is_preloaded = is_resident(id) && !value.is_carried;
  storage.is_kept = storage.is_preloaded && graph.source_traits[value.portion->tensor].is_weight;
  const TensorId tensor = add_tensor({chosen, value.type.element, value.place.chip, storage});
  if (storage.is_preloaded) {
    shared.planned.residents.push_back({*value.portion, tensor});
  }
  assign(id, tensor);
  return tensor;
}

SharedLayout LayoutContext::linear_layout_of(ValueId id) {
  return shared.cache.canonical(
      share(linear_layout(graph[id].type, tiles_of(graph[id].place.tiles))));
}

SharedLayout LayoutContext::mapped_layout(ValueId id) {
  const std::optional<Portion>& portion = graph[id].portion;
  if (!portion || !shared.workload.sources[portion->tensor].mapping) {
    return nullptr;
  }
  return shared.cache.canonical(
      share(shared.workload.sources[portion->tensor].mapping(graph[id].type)));
}

SharedLayout LayoutContext::layout_for_planning(const Op& op, ValueId input) {
  if (changes_in_place(op, input) && !fixed_layout(input)) {
    return preferred_by(graph, &op, input);
  }
  if (!op.is_view) {
    return graph[input].needs_relayout ? nullptr : fixed_layout(input);
  }
  const SharedLayout fixed = fixed_layout(input);
  return fixed || !PlanCache::can_look_through(op) ? fixed : preferred_by(graph, &op, input);
}

SharedLayout LayoutContext::preferred_layout(ValueId id) {
  return preferred_by(graph, first_reader(graph, id), id);
}

const Op* LayoutContext::first_reader(const Graph& within, ValueId id) const {
  if (&within == &graph) {
    const std::optional<OpId> first = m_first_readers[index(id)];
    return first ? &graph[*first] : nullptr;
  }
  // A function lists its ops in their order.
  const auto first = std::ranges::find_if(
      within.ops, [&](const Op& op) { return std::ranges::count(op.inputs, id) > 0; });
  return first != within.ops.end() ? &*first : nullptr;
}

SharedLayout LayoutContext::preferred_by(const Graph& within, const Op* reader, ValueId id) {
  std::vector<const Op*> views;
  while (reader != nullptr &&
         (PlanCache::can_look_through(*reader) || changes_in_place(*reader, id))) {
    if (reader->is_view) {
      views.push_back(reader);
    }
    id = reader->results.front();
    reader = first_reader(within, id);
  }
  SharedLayout layout;
  if (reader != nullptr) {
    const bool is_piece = reader->is_auxiliary && within[id].portion &&
                          view_attributes<ConcatAttributes>(reader->operation) != nullptr;
    const bool advances_state = reader->context.role == OpRole::Update && reader->operation &&
                                reader->inputs.size() == 2 && reader->inputs.front() == id;
    if (advances_state) {
      layout = layout_of_gradient(within, reader->inputs.back());
    } else {
      layout = is_piece ? wanted_of_piece(*reader, id) : wanted_by(*reader, id);
    }
  }
  for (const Op* view : std::views::reverse(views)) {
    layout = layout ? shared.cache.layout_before_view(*view, layout) : nullptr;
  }
  return layout;
}

SharedLayout LayoutContext::layout_of_gradient(const Graph& within, ValueId gradient) {
  SharedLayout layout = &within == &graph ? fixed_layout(gradient) : nullptr;
  const std::optional<OpId> producer = within[gradient].producer;
  if (!layout && producer && kind_of(within, within[*producer]) == TaskKind::Collective) {
    layout = shared.cache.peek(within[*producer])->members.front().results.front();
  }
  return shared.without_padding(layout);
}

SharedLayout LayoutContext::wanted_of_piece(const Op& concat, ValueId piece) {
  const SharedLayout whole = preferred_layout(concat.results.front());
  if (!whole) {
    return nullptr;
  }
  const Count axis = view_attributes<ConcatAttributes>(concat.operation)->axis;
  Interval side;
  for (const ValueId input : concat.inputs) {
    side = {side.end, side.end + graph[input].type.shape[axis]};
    if (input == piece) {
      break;
    }
  }
  return shared.cache.canonical(share(compacted(sliced(*whole, axis, side))));
}

SharedLayout LayoutContext::wanted_by(const Op& reader, ValueId id) {
  const auto position = std::ranges::find(reader.inputs, id) - reader.inputs.begin();
  if (reader.category == OpCategory::Call) {
    const Function& callee = shared.module.functions[reader.callee];
    const ValueId parameter = callee.parameters[position];
    return preferred_by(callee.graph, first_reader(callee.graph, parameter), parameter);
  }
  if (!PlanCache::chooses_layouts(reader)) {
    return nullptr;
  }
  return shared.cache.preferred_layout(shared.cache.peek(reader)->members.front().inputs[position]);
}

}  // namespace tilesim::compiler
