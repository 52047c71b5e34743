#include "models/compiler/planners/conv/tiling.hpp"

#include <ranges>

#include "models/compiler/planners/conv/cost.hpp"

namespace tilesim::compiler::conv {
namespace {

constexpr std::array slowest_first{&Split::batch,   &Split::groups, &Split::rows,
                                   &Split::columns, &Split::inputs, &Split::outputs};
constexpr std::array over_positions{&Split::batch, &Split::rows, &Split::columns};
constexpr std::array over_inputs{&Split::inputs};
constexpr std::array over_outputs{&Split::outputs};

}  // namespace

Split Tiling::position_of(Count number) const {
  Split position;
  for (const auto axis : std::views::reverse(slowest_first)) {
    position.*axis = number % m_choice.parts.*axis;
    number /= m_choice.parts.*axis;
  }
  return position;
}

Count Tiling::number_at(const Split& position) const {
  Count number = 0;
  for (const auto axis : slowest_first) {
    number = number * m_choice.parts.*axis + position.*axis;
  }
  return number;
}

std::vector<TileId> Tiling::tiles_along(Split position,
                                        std::span<Count Split::* const> axes) const {
  if (axes.empty()) {
    return {tile(number_at(position))};
  }
  std::vector<TileId> tiles;
  const auto axis = axes.front();
  for (Count part = 0; part < m_choice.parts.*axis; ++part) {
    position.*axis = part;
    std::ranges::copy(tiles_along(position, axes.subspan(1)), std::back_inserter(tiles));
  }
  return tiles;
}

kernels::PerWindowAxis<Interval> Tiling::padded_brick(const Split& position) const {
  const auto side = [&](Count Split::* axis, Count grain) {
    return part_of({0, m_grains.*axis * grain}, grain, m_choice.parts.*axis, position.*axis);
  };
  const kernels::WindowKernel& kernel = m_choice.kernel;
  return {side(&Split::batch, 1),
          side(&Split::groups, kernel.group_grain),
          side(&Split::inputs, kernel.input_grain),
          side(&Split::outputs, kernel.output_grain),
          side(&Split::rows, 1),
          side(&Split::columns, 1)};
}

kernels::PerWindowAxis<Interval> Tiling::brick_of(Count number) const {
  kernels::PerWindowAxis<Interval> brick = padded_brick(position_of(number));
  brick.groups.end = std::min(brick.groups.end, m_layer.groups);
  brick.inputs.end = std::min(brick.inputs.end, m_layer.inputs);
  brick.outputs.end = std::min(brick.outputs.end, m_layer.outputs);
  return brick;
}

Piece Tiling::image_piece(const Box& box, Count channel_grain) const {
  const Count group_grain = m_choice.kernel.group_grain;
  const Count pixel = channel_grain * group_grain;
  const Count row = pixel * box[4].size();
  const Count sample = row * box[3].size();
  const Count block = sample * box[0].size();
  return {box,
          0,
          0,
          {{sample},
           Stride::in_blocks(1, group_grain, block * (box[2].size() / channel_grain), box[1]),
           Stride::in_blocks(1, channel_grain, block, box[2]),
           {row},
           {pixel}}};
}

Layout Tiling::image(bool with_halos, std::vector<Slice>& slices) const {
  const kernels::WindowKernel& kernel = m_choice.kernel;
  const Split& parts = m_choice.parts;
  const auto& [down, across] = m_layer.slides;
  Layout layout{{m_layer.batch, m_layer.groups, m_layer.inputs, down.input, across.input}, {}, {}};
  for (Count number = 0; number < m_choice.tiles(); number += parts.outputs) {
    const Split position = position_of(number);
    const kernels::PerWindowAxis<Interval> brick = padded_brick(position);
    const Box box{brick.batch, brick.groups, brick.inputs,
                  with_halos ? down.inputs_for(brick.rows)
                             : part_of({0, down.input}, 1, parts.rows, position.rows),
                  with_halos ? across.inputs_for(brick.columns)
                             : part_of({0, across.input}, 1, parts.columns, position.columns)};
    if (volume(box) > 0) {
      slices.push_back(add_operand_slice(layout, image_piece(box, kernel.input_grain),
                                         tiles_along(position, over_outputs), m_layer.type,
                                         kernel.input_grain * kernel.group_grain));
    }
  }
  return layout;
}

Layout Tiling::weights(std::vector<Slice>& slices) const {
  const kernels::WindowKernel& kernel = m_choice.kernel;
  const Interval rows{0, m_layer.slides[0].taps};
  const Interval columns{0, m_layer.slides[1].taps};
  const Count grain = kernel.input_grain * kernel.group_grain;
  const Count tap = grain * kernel.output_grain;
  Layout layout{{m_layer.groups, m_layer.outputs, m_layer.inputs, rows.end, columns.end}, {}, {}};
  for (Count number = 0; number < m_choice.tiles(); ++number) {
    const Split position = position_of(number);
    if (position.batch + position.rows + position.columns > 0) {
      continue;
    }
    const kernels::PerWindowAxis<Interval> brick = padded_brick(position);
    const Count per_input_block = tap * m_layer.taps();
    const Count per_output_block = per_input_block * (brick.inputs.size() / kernel.input_grain);
    const Count per_group_block = per_output_block * (brick.outputs.size() / kernel.output_grain);
    const Piece whole{
        {brick.groups, brick.outputs, brick.inputs, rows, columns},
        0,
        0,
        {Stride::in_blocks(1, kernel.group_grain, per_group_block, brick.groups),
         Stride::in_blocks(grain, kernel.output_grain, per_output_block, brick.outputs),
         Stride::in_blocks(1, kernel.input_grain, per_input_block, brick.inputs),
         {tap * columns.end},
         {tap}}};
    slices.push_back(add_operand_slice(layout, whole, tiles_along(position, over_positions),
                                       m_layer.type, tap, Holders::Last));
  }
  return layout;
}

Shape Tiling::padded_result_shape() const {
  return {m_grains.batch, m_grains.groups * m_choice.kernel.group_grain,
          m_grains.outputs * m_choice.kernel.output_grain, m_grains.rows, m_grains.columns};
}

Piece Tiling::result_piece(const Split& position) const {
  const kernels::PerWindowAxis<Interval> brick = padded_brick(position);
  return image_piece({brick.batch, brick.groups, brick.outputs, brick.rows, brick.columns},
                     m_choice.kernel.output_grain);
}

Count Tiling::partials_of(Count number) const {
  const kernels::PerWindowAxis<Interval> brick = padded_brick(position_of(number));
  return volume({brick.batch, brick.groups, brick.outputs, brick.rows, brick.columns});
}

Layout Tiling::sums(std::vector<Slice>& slices) const {
  const Count grain = summing_of(m_layer, m_choice).grain;
  Layout layout{padded_result_shape(), {}, {}};
  for (Count number = 0; number < m_choice.tiles(); ++number) {
    if (const Split position = position_of(number); position.inputs == 0) {
      slices.push_back(
          add_slice(layout, result_piece(position), tiles_along(position, over_inputs), grain));
    }
  }
  return layout;
}

}  // namespace tilesim::compiler::conv
