#include "models/compiler/planners/normalise/labels.hpp"

#include <map>

#include "models/compiler/builder/rearrange.hpp"
#include "models/compiler/planners/exchange_price.hpp"
#include "models/compiler/planners/lookup/grid.hpp"
#include "models/compiler/planners/tile_prices.hpp"

namespace tilesim::compiler::labels {
namespace {

/// Neighbouring rows that lie in the same pieces.
struct Band {
  Interval rows{};
  std::vector<Count> pieces{};
};

std::vector<Band> bands_of(const Layout& scores) {
  std::map<Count, Band> by_first_row;
  for (const Piece& piece : scores.pieces) {
    by_first_row.try_emplace(piece.box.front().begin);
  }
  for (Count i = 0; i < std::ssize(scores.pieces); ++i) {
    const Interval rows = scores.pieces[i].box.front();
    const auto end = by_first_row.lower_bound(rows.end);
    for (auto band = by_first_row.find(rows.begin); band != end; ++band) {
      band->second.pieces.push_back(i);
    }
  }
  std::vector<Band> bands;
  for (auto& [first, band] : by_first_row) {
    if (!bands.empty()) {
      bands.back().rows.end = first;
    }
    bands.push_back({{first, scores.shape.front()}, std::move(band.pieces)});
  }
  return bands;
}

TileId tile_of_piece(const Layout& layout, Count piece) {
  return layout.buffers[layout.pieces[piece].buffer].tile;
}

/// The layout of the picks, in which each piece of a band has one column. If a band has fewer
/// pieces than there are columns, its last piece takes the rest.
Layout layout_of_picks(const Layout& scores, std::span<const Band> bands) {
  Count columns = 0;
  for (const Band& band : bands) {
    columns = std::max(columns, std::ssize(band.pieces));
  }
  Layout picks{{scores.shape.front(), columns}, {}, {}};
  for (const Band& band : bands) {
    for (Count column = 0; column < std::ssize(band.pieces); ++column) {
      const Count end = column + 1 < std::ssize(band.pieces) ? column + 1 : columns;
      lookup::add_row_major(picks, tile_of_piece(scores, band.pieces[column]),
                            {band.rows, {column, end}});
    }
  }
  return picks;
}

}  // namespace

Plan plan(kernels::AtLabel action, const SharedLayout& scores) {
  const std::vector<Band> bands = bands_of(*scores);
  Plan plan{.action = action, .scores = scores};
  Layout fetched{{scores->shape.front()}, {}, {}};
  for (const Band& band : bands) {
    std::map<TileId, Count> buffers;
    for (const Count piece : band.pieces) {
      const TileId tile = tile_of_piece(*scores, piece);
      const auto [buffer, is_new] = buffers.try_emplace(tile, std::ssize(fetched.buffers));
      if (is_new) {
        lookup::add_row_major(fetched, tile, {band.rows});
      }
      plan.parts.push_back({piece, band.rows, buffer->second});
    }
  }
  plan.fetched = share(std::move(fetched));
  if (action == kernels::AtLabel::Pick) {
    plan.picks = share(layout_of_picks(*scores, bands));
  }
  return plan;
}

void add_estimate(Estimate& estimate, const Plan& plan, ElementType label_type,
                  const std::string& phase, const Machine& machine) {
  const ExchangePrices exchange(machine);
  const Bytes fetched = bytes_of(label_type, most_on_a_tile(*plan.fetched));
  exchange.add_exchange(estimate.cycles, phase, fetched);
  estimate.temp_bytes = std::max(estimate.temp_bytes, fetched);

  const TilePrices tile(machine.tile);
  std::vector<Count> worker_cycles(machine.tiles);
  for (const Part& part : plan.parts) {
    worker_cycles[index(tile_of_piece(*plan.scores, part.piece))] +=
        kernels::labelled_block_cycles(ceil_div(part.rows.size(), tile.workers()));
  }
  estimate.cycles.add(phase, Activity::Kernels,
                      tile.supervisor_vertex(std::ranges::max(worker_cycles)));
}

Tensor lower(const Plan& plan, const Tensor& scores, const Tensor& labels, const std::string& phase,
             StorageId storage, Builder& builder) {
  const Tensor fetched = builder.add_tensor(
      plan.fetched, labels.type, builder.temporary_storage("labels", Purpose::ExchangeBuffer));
  rearrange(builder, labels, fetched, phase);

  Tensor result = plan.picks ? builder.add_tensor(plan.picks, ElementType::Float, storage) : scores;
  std::map<TileId, std::vector<kernels::LabelledBlock>> by_tile;
  for (std::size_t i = 0; i < plan.parts.size(); ++i) {
    const Part& part = plan.parts[i];
    const Piece& piece = plan.scores->pieces[part.piece];
    kernels::LabelledBlock block{.scores = scores.variables[piece.buffer],
                                 .piece = piece,
                                 .rows = part.rows,
                                 .labels = fetched.variables[part.labels]};
    if (plan.picks) {
      block.picks = {result.variables[i], 0, plan.picks->buffers[i].elements};
    }
    by_tile[tile_of_piece(*plan.scores, part.piece)].push_back(std::move(block));
  }
  std::vector<Launch> launches;
  launches.reserve(by_tile.size());
  for (auto& [tile, blocks] : by_tile) {
    launches.push_back({tile, kernels::make_vertex(kernels::LabelledTask{plan.action, scores.type,
                                                                         std::move(blocks)})});
  }
  builder.compute(phase, std::move(launches));
  return result;
}

}  // namespace tilesim::compiler::labels
