#include "models/compiler/planners/partial_sums/plan.hpp"
#include "models/kernels/elementwise.hpp"
#include "models/kernels/partial_sum.hpp"

namespace tilesim::compiler::partial_sums {
namespace {

/// Some consecutive elements of a block of outputs, in a variable of their own.
struct Share {
  TileId tile{};
  Interval elements;
  VariableId variable{};
};

/// One partial sum of every element of the block, in order.
using Row = std::vector<Share>;

/// Writes the exchange and the compute set of each stage of the sums.
class StageWriter {
 public:
  StageWriter(const Plan& plan, std::span<const VariableId> partials, Builder& builder)
      : m_plan(plan), m_builder(builder), m_partials(builder.machine().tiles) {
    for (const VariableId variable : partials) {
      m_partials[index(builder[variable].tile)] = variable;
    }
    for (const Count fan_in : plan.stages()) {
      m_stages.push_back({fan_in});
    }
    if (m_stages.empty()) {
      m_stages.push_back({1});
    }
    for (Stage& stage : m_stages) {
      // Each tile receives about one slice from each other row, unless the rows are very many.
      constexpr Count usual_most_rows = 16;
      const std::size_t messages = partials.size() * (std::min(stage.fan_in, usual_most_rows) - 1);
      stage.exchange.make_room_for(messages, messages, 2 * messages);
    }
  }

  /// Sums the partials that these tiles hold into `result`.
  void add_block(std::span<const TileId> tiles, const Row& result) {
    add_stage(m_stages.size() - 1, tiles, result);
  }

  void emit() && {
    for (Stage& stage : m_stages) {
      m_builder.exchange(reduce_phase, std::move(stage.exchange));
      std::ranges::sort(stage.launches, {}, &Launch::tile);
      m_builder.compute(reduce_phase, std::move(stage.launches));
    }
  }

 private:
  struct Stage {
    Count fan_in = 0;
    Exchange exchange{};
    std::vector<Launch> launches{};
    std::optional<StorageId> received{};
    std::optional<StorageId> sums{};
  };

  /// Adds one stage of a block's sum, after the stages before it. The tiles are dealt to the
  /// stage's rows in turn. So a tile's share of the result lies near its share of its row, and it
  /// often need not receive that slice.
  void add_stage(std::size_t stage, std::span<const TileId> tiles, const Row& result) {
    const Count count =
        stage == 0 ? std::ssize(tiles) : std::min(m_stages[stage].fan_in, std::ssize(tiles));
    std::vector<Row> rows;
    rows.reserve(count);
    std::vector<TileId> members;
    for (Count row = 0; row < count; ++row) {
      members.clear();
      for (Count i = row; i < std::ssize(tiles); i += count) {
        members.push_back(tiles[i]);
      }
      rows.push_back(summed_row(stage, members, result.back().elements.end));
    }
    for (const Share& share : result) {
      add_share(stage, rows, share);
    }
  }

  /// The sum of these tiles' partials, as the stages before `stage` compute it.
  Row summed_row(std::size_t stage, std::span<const TileId> tiles, Count elements) {
    if (tiles.size() == 1) {
      return {{tiles.front(), {0, elements}, m_partials[index(tiles.front())]}};
    }
    std::optional<StorageId>& storage = m_stages[stage - 1].sums;
    storage = storage ? storage : m_builder.temporary_storage("partial sums");
    Row row;
    for (const Interval part : split_evenly(elements, {m_plan.grain, std::ssize(tiles)})) {
      const TileId tile = tiles[row.size()];
      row.push_back(
          {tile, part, m_builder.add_variable(tile, m_plan.partials, part.size(), *storage)});
    }
    add_stage(stage - 1, tiles, row);
    return row;
  }

  /// Adds the vertex that sums one share of the rows, and the messages that bring it their slices.
  void add_share(std::size_t number, std::span<const Row> rows, const Share& share) {
    Stage& stage = m_stages[number];
    const bool is_last = number + 1 == m_stages.size();
    const bool updates = is_last && m_plan.updates;
    kernels::PartialSumTask task{
        {share.elements.size(), std::ssize(rows) + (updates ? 1 : 0), m_plan.partials,
         is_last ? m_plan.output : m_plan.partials, m_plan.options.fast_reduce},
        {},
        share.variable,
        updates};
    task.terms.reserve(rows.size());
    std::optional<VariableId> buffer;
    for (const Row& row : rows) {
      const auto end_of = [](const Share& held) { return held.elements.end; };
      for (auto held = std::ranges::upper_bound(row, share.elements.begin, {}, end_of);
           held != row.end() && held->elements.begin < share.elements.end; ++held) {
        const Interval common = intersection(held->elements, share.elements);
        Region slice{held->variable, common.begin - held->elements.begin, common.size()};
        if (held->tile != share.tile) {
          slice = send(stage, slice, held->tile, share.tile, buffer);
        }
        task.terms.push_back({std::move(slice), common.begin - share.elements.begin});
      }
    }
    stage.launches.push_back({share.tile, kernels::make_vertex(std::move(task))});
  }

  /// Sends a slice to another tile, and returns where it lands in the receiver's `buffer`.
  Region send(Stage& stage, const Region& slice, TileId from, TileId to,
              std::optional<VariableId>& buffer) {
    if (!stage.received) {
      stage.received = m_builder.temporary_storage("received partials", Purpose::ExchangeBuffer);
    }
    if (!buffer) {
      buffer = m_builder.add_variable(to, m_plan.partials, 0, *stage.received);
    }
    const Region landing = m_builder.extend(*buffer, slice.run);
    const Bytes bytes = bytes_of(m_plan.partials, slice.run);
    stage.exchange.begin_message(
        {.sender = from, .payload = bytes, .words = ceil_div(bytes.count(), word_bytes)}, {&to, 1},
        1);
    stage.exchange.add_region({slice.variable, slice.offset, slice.run});
    stage.exchange.add_region({landing.variable, landing.offset, landing.run});
    return landing;
  }

  const Plan& m_plan;
  Builder& m_builder;
  std::vector<VariableId> m_partials;  ///< The variable of each tile's partials.
  std::vector<Stage> m_stages;
};

}  // namespace

void lower(const Plan& plan, std::span<const VariableId> partials, std::span<const Slice> slices,
           std::span<const VariableId> sums, Builder& builder) {
  if (plan.fan_in == 1 && !plan.updates) {
    lower_cast(partials, sums, builder);
    return;
  }
  StageWriter writer(plan, partials, builder);
  for (const Slice& slice : slices) {
    Row result;
    Count begin = 0;
    for (Count buffer = slice.buffers.begin; buffer < slice.buffers.end; ++buffer) {
      const Variable& share = builder[sums[buffer]];
      result.push_back({share.tile, {begin, begin + share.elements}, sums[buffer]});
      begin += share.elements;
    }
    writer.add_block(slice.users, result);
  }
  std::move(writer).emit();
}

void lower_cast(std::span<const VariableId> from, std::span<const VariableId> to,
                Builder& builder) {
  std::vector<Launch> launches;
  for (std::size_t i = 0; i < from.size(); ++i) {
    const auto [tile, type, elements] = builder[from[i]];
    const kernels::ExpressionTask cast{.input = {from[i], 0, elements},
                                       .output = {to[i], 0, elements},
                                       .input_type = type,
                                       .output_type = builder[to[i]].type,
                                       .is_of_partials = true};
    launches.push_back({tile, kernels::make_vertex(cast)});
  }
  builder.compute(cast_phase, std::move(launches));
}

}  // namespace tilesim::compiler::partial_sums
