#include "models/kernels/float_product.hpp"
#include "models/kernels/window.hpp"

namespace tilesim::kernels {
namespace {

class WindowSlider {
 public:
  WindowSlider(const WindowTask& task, TileMemory& memory)
      : m_task(task),
        m_kernel(task.kernel),
        m_brick(task.brick),
        m_grains(task.grains()),
        m_rows(task.slides[0].inputs_for(m_brick.rows)),
        m_columns(task.slides[1].inputs_for(m_brick.columns)),
        m_memory(memory) {}

  void run() {
    for (Count group = 0; group < m_grains.groups * m_kernel.group_grain; ++group) {
      const bool is_real = group < m_brick.groups.size();
      Values result = Values::Zero(m_task.positions(), m_grains.outputs * m_kernel.output_grain);
      if (is_real) {
        result.leftCols(m_brick.outputs.size()) =
            m_task.function == WindowFunction::Convolve ? convolved(group) : pooled(group);
      }
      store(group, result);
    }
  }

 private:
  using Values = FloatMatrix;

  /// The position of a channel's first pixel, in an image that has `blocks` grains of channels in
  /// each group.
  Count start_of(Count group, Count channel, Count grain, Count blocks, Count pixels) const {
    const Count block = group / m_kernel.group_grain * blocks + channel / grain;
    return block * pixels * grain * m_kernel.group_grain + group % m_kernel.group_grain +
           channel % grain;
  }

  /// One group's image, as a matrix of pixels by input channels.
  Values image_of(Count group) const {
    Values image(m_task.pixels(), m_brick.inputs.size());
    const Count step = m_kernel.input_grain * m_kernel.group_grain;
    for (Count input = 0; input < image.cols() && image.rows() > 0; ++input) {
      const Elements stored = m_memory[m_task.image];
      const Count start =
          start_of(group, input, m_kernel.input_grain, m_grains.inputs, image.rows());
      for (Count pixel = 0; pixel < image.rows(); ++pixel) {
        image(pixel, input) = static_cast<float>(stored.get(start + pixel * step));
      }
    }
    return image;
  }

  bool is_connected(Count input, Count output) const {
    const std::optional<std::array<Count, 2>>& block = m_task.diagonal_block;
    return !block || (m_brick.inputs.begin + input) / block->front() ==
                         (m_brick.outputs.begin + output) / block->back();
  }

  /// One tap's weights, as a matrix of input channels by output channels.
  Values weights_of(Count group, Count tap) const {
    const Elements stored = m_memory[m_task.weights];
    const Count grain = m_kernel.input_grain * m_kernel.group_grain;
    const auto& [down, across] = m_task.slides;
    const Count weight =
        down.weight_of(tap / across.taps) * across.taps + across.weight_of(tap % across.taps);
    Values weights(m_brick.inputs.size(), m_brick.outputs.size());
    for (Count output = 0; output < weights.cols(); ++output) {
      const Count column =
          group / m_kernel.group_grain * m_grains.outputs + output / m_kernel.output_grain;
      for (Count input = 0; input < weights.rows(); ++input) {
        const Count block =
            (column * m_grains.inputs + input / m_kernel.input_grain) * m_task.taps() + weight;
        const Count row = block * m_kernel.output_grain + output % m_kernel.output_grain;
        const Count lane = input % m_kernel.input_grain + group % m_kernel.group_grain;
        weights(input, output) =
            is_connected(input, output) ? static_cast<float>(stored.get(row * grain + lane)) : 0;
      }
    }
    return weights;
  }

  /// Visits each position's number, and its row and column in the whole result.
  template <class Visit>
  void for_each_position(const Visit& visit) const {
    const Count width = m_brick.columns.size();
    for (Count position = 0; position < m_task.positions(); ++position) {
      visit(position, m_brick.rows.begin + position / width % m_brick.rows.size(),
            m_brick.columns.begin + position % width);
    }
  }

  /// The inputs that each output position reads at one tap.
  Values seen_at(const Values& image, Count tap, float on_pads) const {
    const Slide& down = m_task.slides[0];
    const Slide& across = m_task.slides[1];
    // The position of a place among the held pixels. It is negative between the inputs of a dilated
    // image.
    const auto held_at = [](const Slide& slide, Count place, Interval held) {
      return place % slide.spread == 0 ? place / slide.spread - held.begin : -1;
    };
    Values seen = Values::Constant(m_task.positions(), image.cols(), on_pads);
    for_each_position([&](Count position, Count row, Count column) {
      const Count y = held_at(down, down.place_of(row, tap / across.taps), m_rows);
      const Count x = held_at(across, across.place_of(column, tap % across.taps), m_columns);
      const Count sample = position / (m_brick.rows.size() * m_brick.columns.size());
      if (y >= 0 && y < m_rows.size() && x >= 0 && x < m_columns.size()) {
        seen.row(position) = image.row((sample * m_rows.size() + y) * m_columns.size() + x);
      }
    });
    return seen;
  }

  Values convolved(Count group) const {
    const bool rounds = m_kernel.is_matrix() && m_kernel.product.partials == ElementType::Half;
    const Values image = image_of(group);
    Values sums = Values::Zero(m_task.positions(), m_brick.outputs.size());
    for (Count tap = 0; tap < m_task.taps(); ++tap) {
      add_product(sums, seen_at(image, tap, 0), weights_of(group, tap));
      if (rounds) {
        sums = sums.cast<Eigen::half>().cast<float>();
      }
    }
    return sums;
  }

  Values pooled(Count group) const {
    const bool takes_max = m_task.function == WindowFunction::Max;
    const float neutral = takes_max ? -HUGE_VALF : 0;
    const Values image = image_of(group);
    const auto larger = [](float a, float b) { return a > b || std::isnan(a) ? a : b; };
    Values result = seen_at(image, 0, neutral);
    for (Count tap = 1; tap < m_task.taps(); ++tap) {
      const Values seen = seen_at(image, tap, neutral);
      result = takes_max ? Values(result.binaryExpr(seen, larger)) : Values(result + seen);
    }
    if (!takes_max) {
      for_each_position([&](Count position, Count row, Count column) {
        result(position, 0) /=
            static_cast<float>(mean_divisor(m_task.function, m_task.slides, row, column));
      });
    }
    return result;
  }

  void store(Count group, const Values& result) const {
    const Elements stored = m_memory[m_task.result];
    const Count step = m_kernel.output_grain * m_kernel.group_grain;
    for (Count output = 0; output < result.cols(); ++output) {
      const Count start =
          start_of(group, output, m_kernel.output_grain, m_grains.outputs, result.rows());
      for (Count position = 0; position < result.rows(); ++position) {
        stored.set(start + position * step, result(position, output));
      }
    }
  }

  const WindowTask& m_task;
  const WindowKernel& m_kernel;
  const PerWindowAxis<Interval>& m_brick;
  PerWindowAxis<Count> m_grains;
  Interval m_rows;  ///< The image rows that this tile holds.
  Interval m_columns;
  TileMemory& m_memory;
};

}  // namespace

void slide_window(const WindowTask& task, TileMemory& memory) {
  WindowSlider(task, memory).run();
}

}  // namespace tilesim::kernels
