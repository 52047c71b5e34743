#include "models/memory/allocation.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "models/memory/overheads.hpp"

namespace tilesim {
namespace {

/// Places one tile's variables in the order of their birth, each in the tightest gap that fits.
class TileAllocator {
 public:
  TileAllocator(const Program& program, Allocation& allocation)
      : m_program(program), m_allocation(allocation), m_owner_bytes(allocation.temp_bytes.size()) {}

  void place_all(std::vector<VariableId>& variables, TileUsage& usage) {
    // Of those born together the longest-lived go lowest, so that the others free one stretch.
    std::ranges::sort(variables, {}, [&](VariableId id) {
      return std::tuple(life_of(id).first, -life_of(id).last, id);
    });
    TileUsage fullest;
    for (const VariableId id : variables) {
      release_dead(life_of(id).first);
      usage.data = std::max(usage.data, place(id));
      if (m_live.total() > fullest.total()) {
        fullest = m_live;
        usage.fullest_moment = life_of(id).first;
      }
    }
    release_dead(INT64_MAX);
    m_live = {};
    m_floor = 0;
    for (std::size_t category = 0; category < fullest.categories.size(); ++category) {
      usage.categories.at(category) += fullest.categories.at(category);
    }
    usage[Category::Gaps] = usage.data - fullest.total();
  }

 private:
  struct Resident {
    Count begin;
    Count end;
    Count last_moment;
    VariableId variable;
  };

  const Lifetime& life_of(VariableId id) const {
    return m_allocation.liveness.of_variables[index(id)];
  }

  /// Returns the end of the room that it took.
  Bytes place(VariableId id) {
    const Variable& variable = m_program[id];
    const Count size = variable.bytes().count();
    auto best = m_residents.end();
    Count best_gap = INT64_MAX;
    const auto start_before = [&](auto resident) {
      const Count floor = resident == m_residents.begin() ? m_floor : std::prev(resident)->end;
      return round_up(floor, variable.alignment);
    };
    for (auto resident = m_residents.begin(); resident != m_residents.end(); ++resident) {
      const Count gap = resident->begin - start_before(resident);
      if (gap >= size && gap < best_gap) {
        best = resident;
        best_gap = gap;
      }
    }
    const Count begin = start_before(best);
    const Count end = checked_sum(begin, size);
    if (life_of(id) == m_allocation.liveness.whole_program) {
      m_floor = end;
    } else {
      m_residents.insert(best, {begin, end, life_of(id).last, id});
    }
    m_allocation.addresses[index(id)] = begin;
    account(id, variable.bytes());
    return Bytes(end);
  }

  void release_dead(Count moment) {
    std::erase_if(m_residents, [&](const Resident& resident) {
      if (resident.last_moment < moment) {
        account(resident.variable, Bytes(resident.begin - resident.end));
      }
      return resident.last_moment < moment;
    });
  }

  void account(VariableId id, Bytes change) {
    if (life_of(id) == m_allocation.liveness.whole_program) {
      m_live[Category::AlwaysLive] += change;
      return;
    }
    const Label& label = m_program[m_program[id].label];
    const bool is_buffer = label.purpose == Purpose::ExchangeBuffer;
    m_live[is_buffer ? Category::ExchangeBuffers : Category::Temporary] += change;
    if (label.purpose != Purpose::Tensor) {
      Bytes& most = m_allocation.temp_bytes[index(label.owner)];
      most = std::max(most, m_owner_bytes[index(label.owner)] += change);
    }
  }

  const Program& m_program;
  Allocation& m_allocation;
  std::vector<Resident> m_residents;  ///< By address, above those that are always live.
  Count m_floor = 0;
  TileUsage m_live;
  std::vector<Bytes> m_owner_bytes;
};

}  // namespace

TileId Allocation::fullest_tile() const {
  return id_at<TileId>(std::ranges::max_element(tiles, {}, &TileUsage::total) - tiles.begin());
}

Allocation allocate(const Program& program, const Machine& machine) {
  Count owners = 0;
  for (const Label& label : program.labels) {
    owners = std::max(owners, index(label.owner) + 1);
  }
  Allocation allocation{find_liveness(program), std::vector<Count>(program.variables.size()),
                        count_overheads(program, machine), std::vector<Bytes>(owners)};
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
  for (std::size_t i = index(Category::VertexState); i < category_names.size(); ++i) {
    if (usage.categories.at(i) > Bytes(0)) {
      std::string name(category_names.at(i));
      std::ranges::replace(name, '_', ' ');
      tenants.push_back({name, usage.categories.at(i)});
    }
  }
  std::ranges::stable_sort(tenants, std::greater{}, &Tenant::bytes);
  return tenants;
}

}  // namespace tilesim
