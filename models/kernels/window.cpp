#include "models/kernels/window.hpp"

namespace tilesim::kernels {
namespace {

class WindowVertex final : public Vertex {
 public:
  explicit WindowVertex(const WindowTask& task) : m_task(task) {}

  Codelet codelet() const override {
    const ProductKernel& kernel = m_task.kernel.product;
    return {m_task.kernel.is_matrix() ? "convolution" : "channelwise", index(m_task.function),
            kernel.input, kernel.partials};
  }

  Bytes state_bytes() const override {
    constexpr Count three_pointers_and_eighteen_counts = 48;
    return Bytes(three_pointers_and_eighteen_counts);
  }

  void for_each_operand(const OperandVisitor& visit) const override {
    const WindowKernel& kernel = m_task.kernel;
    const PerWindowAxis<Count> grains = m_task.grains();
    const Count groups = grains.groups * kernel.group_grain;
    const Count inputs = grains.inputs * kernel.input_grain;
    const Count outputs = grains.outputs * kernel.output_grain;
    if (m_task.pixels() > 0) {
      visit({m_task.image, 0, groups * inputs * m_task.pixels()}, Access::Read);
    }
    if (m_task.function == WindowFunction::Convolve) {
      visit({m_task.weights, 0, groups * outputs * inputs * m_task.taps()}, Access::Read);
    }
    visit({m_task.result, 0, groups * outputs * m_task.positions()}, Access::Write);
  }

  Work work(const WorkContext& context) const override {
    return window_work(m_task, context.workers);
  }

  void run(TileMemory& memory, const WorkContext& /*context*/) const override {
    slide_window(m_task, memory);
  }

 private:
  WindowTask m_task;
};

}  // namespace

Slide Slide::transposed() const {
  const Count reach = (taps - 1) * dilation;
  Slide back{.input = output,
             .output = input,
             .taps = taps,
             .stride = spread,
             .dilation = dilation,
             .pad_before = reach - pad_before,
             .spread = stride,
             .is_flipped = !is_flipped};
  back.pad_after = back.place_of(input - 1, taps - 1) + 1 - back.extent();
  return back;
}

Interval Slide::inputs_for(Interval outputs) const {
  const Interval places = intersection(
      {place_of(outputs.begin, 0), place_of(outputs.end - 1, taps - 1) + 1}, {0, extent()});
  return places.empty() ? Interval{}
                        : Interval{ceil_div(places.begin, spread), ceil_div(places.end, spread)};
}

Count Slide::taps_within(Count position, Interval places) const {
  const auto taps_before = [&](Count place) {
    return std::min(ceil_div(std::max<Count>(place - place_of(position, 0), 0), dilation), taps);
  };
  return taps_before(places.end) - taps_before(places.begin);
}

Count Slide::outputs_reading(Interval outputs, Interval some_taps) const {
  const auto first_from = [&](Count place, Count tap) {
    return ceil_div(std::max<Count>(place - place_of(0, tap), 0), stride);
  };
  const Interval reading = intersection(
      outputs, {first_from(0, some_taps.end - 1), first_from(extent(), some_taps.begin)});
  if (reading.empty() || spread == 1 || some_taps.size() > 1) {
    return std::max<Count>(reading.size(), 0);
  }
  return ceil_div(place_of(reading.end, some_taps.begin), spread) -
         ceil_div(place_of(reading.begin, some_taps.begin), spread);
}

Count mean_divisor(WindowFunction function, const std::array<Slide, 2>& slides, Count row,
                   Count column) {
  const auto counted_taps = [&](const Slide& slide, Count position) {
    const Interval image{0, slide.input};
    const Interval with_pads{-slide.pad_before, slide.input + slide.pad_after};
    return slide.taps_within(position,
                             function == WindowFunction::MeanWithPads ? with_pads : image);
  };
  return std::max<Count>(counted_taps(slides[0], row) * counted_taps(slides[1], column), 1);
}

PerWindowAxis<Count> WindowTask::grains() const {
  return {brick.batch.size(),
          ceil_div(brick.groups.size(), kernel.group_grain),
          ceil_div(brick.inputs.size(), kernel.input_grain),
          ceil_div(brick.outputs.size(), kernel.output_grain),
          brick.rows.size(),
          brick.columns.size()};
}

Count WindowTask::pixels() const {
  return brick.batch.size() * slides[0].inputs_for(brick.rows).size() *
         slides[1].inputs_for(brick.columns).size();
}

std::unique_ptr<Vertex> make_vertex(const WindowTask& task) {
  return std::make_unique<WindowVertex>(task);
}

}  // namespace tilesim::kernels
