#include "models/program/memory/allocation.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "models/core/parallel.hpp"
#include "models/program/memory/arena.hpp"
#include "models/program/memory/overheads.hpp"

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

/// What placing a variable needs to know. A tile's variables lie far apart in the program, so these
/// are fetched first, all at once.
struct Lodger {
  Lifetime life;
  VariableId id{};
  LabelId label{};
  Bytes bytes;
};

/// Of those born together the longest-lived come first, so that the others free one stretch.
bool is_placed_before(const Lodger& a, const Lodger& b) {
  return std::tie(a.life.first, b.life.last, a.id) < std::tie(b.life.first, a.life.last, b.id);
}

/// Places one tile's variables in the order of their birth. Tensors fill the memory from its start,
/// and temporaries from its end, so that what lasts does not split the room of what does not.
class TileAllocator {
 public:
  TileAllocator(const Program& program, Allocation& allocation)
      : m_program(program),
        m_allocation(allocation),
        m_owner_bytes(allocation.temp_bytes.size()),
        m_most_by_owner(allocation.temp_bytes.size()) {}

  /// Over the tiles that it has placed.
  std::span<const Bytes> most_by_owner() const { return m_most_by_owner; }

  void place_all(std::span<const VariableId> variables, TileUsage& usage) {
    TileUsage fullest;
    Bytes most_live;
    fetch(variables);
    for (Count i = 0; i < std::ssize(m_lodgers); ++i) {
      const Count moment = m_lodgers[i].life.first;
      release_dead(moment);
      place(i);
      // The last tensor's padding takes room only if temporaries follow it.
      const Count span = m_temporaries.extent() == 0
                             ? m_addresses.back() + m_lodgers[i].bytes.count()
                             : m_tensors.extent() + m_temporaries.extent();
      usage.data = std::max(usage.data, Bytes(span));
      if (m_live_bytes > most_live) {
        most_live = m_live_bytes;
        fullest = m_live;
        usage.fullest_moment = moment;
      }
    }
    release_dead(INT64_MAX);
    const Count top = usage.data.count() / vector_word_bytes * vector_word_bytes;
    for (std::size_t i = 0; i < m_lodgers.size(); ++i) {
      const Count address = m_addresses[i];
      m_allocation.addresses[index(m_lodgers[i].id)] = address < 0 ? top + address : address;
    }
    m_live = {};
    m_live_bytes = {};
    m_tensors = {};
    usage.categories = fullest.categories;
    usage[Category::Gaps] = usage.data - most_live;
  }

 private:
  void fetch(std::span<const VariableId> variables) {
    m_lodgers.clear();
    m_addresses.clear();
    for (const VariableId id : variables) {
      const Variable& variable = m_program[id];
      m_lodgers.push_back(
          {m_allocation.liveness.of_variables[index(id)], id, variable.label, variable.bytes()});
    }
    std::ranges::sort(m_lodgers, is_placed_before);
  }

  void place(Count position) {
    const Lodger& lodger = m_lodgers[position];
    const Count room = round_up(lodger.bytes.count(), vector_word_bytes);
    const Count last = lodger.life.last;
    if (lodger.life == m_allocation.liveness.whole_program) {
      m_addresses.push_back(m_tensors.settle(room));
    } else if (m_program[lodger.label].purpose == Purpose::Tensor) {
      m_addresses.push_back(m_tensors.place(room, last, position));
    } else {
      m_addresses.push_back(-(m_temporaries.place(room, last, position) + room));
    }
    account(lodger, lodger.bytes);
  }

  void release_dead(Count moment) {
    const auto release = [&](Count i) { account(m_lodgers[i], m_lodgers[i].bytes * -1); };
    m_tensors.release_dead(moment, release);
    m_temporaries.release_dead(moment, release);
  }

  void account(const Lodger& lodger, Bytes change) {
    m_live_bytes += change;
    if (lodger.life == m_allocation.liveness.whole_program) {
      m_live[Category::AlwaysLive] += change;
      return;
    }
    const Label& label = m_program[lodger.label];
    m_live[category_of(label.purpose)] += change;
    if (label.purpose != Purpose::Tensor) {
      Bytes& most = m_most_by_owner[index(label.owner)];
      most = std::max(most, m_owner_bytes[index(label.owner)] += change);
    }
  }

  const Program& m_program;
  Allocation& m_allocation;
  std::vector<Lodger> m_lodgers;
  std::vector<Count> m_addresses;  ///< By lodger. A negative one counts back from the end.
  Arena m_tensors;
  Arena m_temporaries;
  Bytes m_live_bytes;
  TileUsage m_live;
  std::vector<Bytes> m_owner_bytes;
  std::vector<Bytes> m_most_by_owner;
};

/// If each op is alone, a tile holds only the code of the one that fills it most.
void add_overheads(Allocation& allocation, const Program& program, const Machine& machine,
                   Tenancy tenancy) {
  const bool is_alone = tenancy == Tenancy::Alone;
  std::map<OwnerId, std::vector<TileUsage>> by_owner;
  for (Count tile = 0; tile < machine.tiles; ++tile) {
    TileUsage& usage = allocation.tiles[tile];
    const std::optional<StepId> step = allocation.liveness.steps[usage.fullest_moment];
    const OwnerId owner = is_alone && step ? program[*step].owner : no_owner;
    if (!by_owner.contains(owner)) {
      by_owner.emplace(owner, is_alone ? count_overheads(program, machine, owner)
                                       : count_overheads(program, machine));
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
  constexpr Count tiles_worth_a_thread = 64;
  std::mutex mutex;
  for_stretches_in_parallel(machine.tiles, tiles_worth_a_thread, [&](Count begin, Count end) {
    TileAllocator allocator(program, allocation);
    for (Count tile = begin; tile < end; ++tile) {
      allocator.place_all(by_tile[tile], allocation.tiles[tile]);
    }
    const std::scoped_lock lock(mutex);
    std::ranges::transform(allocation.temp_bytes, allocator.most_by_owner(),
                           allocation.temp_bytes.begin(), std::ranges::max);
  });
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
