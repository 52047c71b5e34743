#include "models/memory/allocation.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "models/memory/arena.hpp"
#include "models/memory/overheads.hpp"

namespace tilesim {
namespace {

Category category_of(Purpose purpose) {
  switch (purpose) {
    case Purpose::ExchangeBuffer:
      return Category::ExchangeBuffers;
    case Purpose::HostBuffer:
      return Category::HostBuffers;
    default:
      return Category::Temporary;
  }
}

/// Places one tile's variables in the order of their birth. Tensors fill the memory from its start,
/// and temporaries from its end, so that what lasts does not split the room of what does not.
class TileAllocator {
 public:
  TileAllocator(const Program& program, Allocation& allocation)
      : m_program(program), m_allocation(allocation), m_owner_bytes(allocation.temp_bytes.size()) {}

  void place_all(std::span<const VariableId> variables, TileUsage& usage) {
    TileUsage fullest;
    Bytes most_live;
    for (const auto& [first, before_last, id] : in_order_of_birth(variables)) {
      release_dead(first);
      place(id, -before_last);
      const Count bottom = m_tensors.extent();
      const Count span = m_temporaries.extent() == 0
                             ? bottom
                             : round_up(bottom, vector_word_bytes) + m_temporaries.extent();
      usage.data = std::max(usage.data, Bytes(span));
      if (m_live_bytes > most_live) {
        most_live = m_live_bytes;
        fullest = m_live;
        usage.fullest_moment = first;
      }
    }
    release_dead(INT64_MAX);
    const Count top = usage.data.count() / vector_word_bytes * vector_word_bytes;
    for (const VariableId id : std::exchange(m_from_top, {})) {
      m_allocation.addresses[index(id)] += top;
    }
    m_live = {};
    m_live_bytes = {};
    m_tensors = {};
    for (std::size_t category = 0; category < fullest.categories.size(); ++category) {
      usage.categories.at(category) += fullest.categories.at(category);
    }
    usage[Category::Gaps] = usage.data - most_live;
  }

 private:
  const Lifetime& life_of(VariableId id) const {
    return m_allocation.liveness.of_variables[index(id)];
  }

  /// Of those born together the longest-lived come first, so that the others free one stretch.
  std::vector<std::tuple<Count, Count, VariableId>> in_order_of_birth(
      std::span<const VariableId> variables) const {
    std::vector<std::tuple<Count, Count, VariableId>> order;
    order.reserve(variables.size());
    for (const VariableId id : variables) {
      order.emplace_back(life_of(id).first, -life_of(id).last, id);
    }
    std::ranges::sort(order);
    return order;
  }

  void place(VariableId id, Count last_moment) {
    const Variable& variable = m_program[id];
    const Count size = variable.bytes().count();
    Count& address = m_allocation.addresses[index(id)];
    if (life_of(id) == m_allocation.liveness.whole_program) {
      address = m_tensors.settle(size, variable.alignment);
    } else if (m_program[variable.label].purpose == Purpose::Tensor) {
      address = m_tensors.place(size, variable.alignment, last_moment, id);
    } else {
      const Count room = round_up(size, vector_word_bytes);
      address = -(m_temporaries.place(room, vector_word_bytes, last_moment, id) + room);
      m_from_top.push_back(id);
    }
    account(id, variable.bytes());
  }

  void release_dead(Count moment) {
    const auto release = [&](VariableId id) { account(id, m_program[id].bytes() * -1); };
    m_tensors.release_dead(moment, release);
    m_temporaries.release_dead(moment, release);
  }

  void account(VariableId id, Bytes change) {
    m_live_bytes += change;
    if (life_of(id) == m_allocation.liveness.whole_program) {
      m_live[Category::AlwaysLive] += change;
      return;
    }
    const Label& label = m_program[m_program[id].label];
    m_live[category_of(label.purpose)] += change;
    if (label.purpose != Purpose::Tensor) {
      Bytes& most = m_allocation.temp_bytes[index(label.owner)];
      most = std::max(most, m_owner_bytes[index(label.owner)] += change);
    }
  }

  const Program& m_program;
  Allocation& m_allocation;
  Arena m_tensors;
  Arena m_temporaries;
  std::vector<VariableId> m_from_top;  ///< Their addresses count back from the end, for now.
  Bytes m_live_bytes;
  TileUsage m_live;
  std::vector<Bytes> m_owner_bytes;
};

/// If each op is alone, a tile holds only the code of the one that fills it most.
void add_overheads(Allocation& allocation, const Program& program, const Machine& machine,
                   Tenancy tenancy) {
  std::map<std::optional<OwnerId>, std::vector<TileUsage>> by_owner;
  for (Count tile = 0; tile < machine.tiles; ++tile) {
    TileUsage& usage = allocation.tiles[tile];
    const std::optional<StepId> step = allocation.liveness.steps[usage.fullest_moment];
    const auto owner = tenancy == Tenancy::Alone
                           ? std::optional(step ? program[*step].owner : no_owner)
                           : std::nullopt;
    if (!by_owner.contains(owner)) {
      by_owner.emplace(owner, count_overheads(program, machine, owner));
    }
    std::ranges::transform(usage.categories, by_owner.at(owner)[tile].categories,
                           usage.categories.begin(), std::plus{});
  }
}

}  // namespace

Allocation allocate(const Program& program, const Machine& machine, Tenancy tenancy) {
  Count owners = 0;
  for (const Label& label : program.labels) {
    owners = std::max(owners, index(label.owner) + 1);
  }
  Allocation allocation{find_liveness(program, tenancy),
                        std::vector<Count>(program.variables.size()),
                        std::vector<TileUsage>(machine.tiles), std::vector<Bytes>(owners)};
  std::vector<std::vector<VariableId>> by_tile(machine.tiles);
  for (Count i = 0; i < std::ssize(program.variables); ++i) {
    if (allocation.liveness.of_variables[i].is_used()) {
      by_tile[index(program.variables[i].tile)].push_back(id_at<VariableId>(i));
    }
  }
  TileAllocator allocator(program, allocation);
  for (Count tile = 0; tile < machine.tiles; ++tile) {
    allocator.place_all(by_tile[tile], allocation.tiles[tile]);
  }
  add_overheads(allocation, program, machine, tenancy);
  return allocation;
}

std::vector<Tenant> tenants_of(const Program& program, const Allocation& allocation, TileId tile) {
  const TileUsage& usage = allocation.tiles[index(tile)];
  std::map<std::pair<std::string, OwnerId>, Bytes> by_name;
  for (std::size_t i = 0; i < program.variables.size(); ++i) {
    const Variable& variable = program.variables[i];
    if (variable.tile == tile &&
        allocation.liveness.of_variables[i].contains(usage.fullest_moment)) {
      const Label& label = program[variable.label];
      by_name[{label.text(), label.purpose == Purpose::Tensor ? no_owner : label.owner}] +=
          variable.bytes();
    }
  }
  std::vector<Tenant> tenants;
  tenants.reserve(by_name.size() + category_names.size());
  for (const auto& [tenant, bytes] : by_name) {
    tenants.push_back({tenant.first, bytes, tenant.second});
  }
  for (Count i = index(Category::VertexState); i < std::ssize(category_names); ++i) {
    if (usage.categories.at(i) > Bytes(0) && id_at<Category>(i) != Category::HostBuffers) {
      std::string name(category_names.at(i));
      std::ranges::replace(name, '_', ' ');
      tenants.push_back({name, usage.categories.at(i)});
    }
  }
  std::ranges::stable_sort(tenants, std::greater{}, &Tenant::bytes);
  return tenants;
}

}  // namespace tilesim
