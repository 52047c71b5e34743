#include "models/kernels/window.hpp"

#include "models/kernels/spread.hpp"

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
    return m_task.kernel.is_matrix() ? matrix_work(context.workers)
                                     : channelwise_work(context.workers);
  }

  void run(TileMemory& memory, const WorkContext& /*context*/) const override {
    slide_window(m_task, memory);
  }

 private:
  /// The work of a matrix product, except that the pipeline refills at each break between image
  /// rows.
  Work matrix_work(Count workers) const {
    const ProductKernel& kernel = m_task.kernel.product;
    const PerWindowAxis<Interval>& brick = m_task.brick;
    const bool follows_on = m_task.pixels() == m_task.positions() && m_task.taps() == 1;
    const Count blocks = m_task.grains().inputs * m_task.kernel.passes(m_task.slides);
    return product_work({.kernel = kernel,
                         .groups = brick.groups.size(),
                         .rows = m_task.positions(),
                         .depth = checked_product(blocks, kernel.k_grain),
                         .columns = brick.outputs.size(),
                         .run = follows_on ? 0 : brick.columns.size()},
                        workers);
  }

  /// No such kernel's figures are published, so these count the instructions of a plain loop.
  Work channelwise_work(Count workers) const {
    constexpr Count entry_bundles = 30;
    constexpr Count vector_bundles = 3;   // Clearing, finishing, and stepping to the next.
    constexpr Count tap_row_bundles = 1;  // Stepping to the window's next row.
    // A convolution multiplies and then accumulates. Its weights come in on the second load port.
    const Count steps = m_task.function == WindowFunction::Convolve ? 2 : 1;
    const PerWindowAxis<Count> grains = m_task.grains();
    const Count vectors = grains.groups * grains.outputs * m_task.positions();
    return spread_over_workers(vectors, 1, workers, [&](Count share) -> Block {
      const Count bytes = checked_product(share, m_task.taps() * vector_word_bytes);
      return {.overhead = entry_bundles +
                          share * (vector_bundles + m_task.slides[0].taps * tap_row_bundles),
              .demand = {.loaded = bytes,
                         .stored = share * vector_word_bytes,
                         .arithmetic = checked_product(bytes, steps)}};
    });
  }

  WindowTask m_task;
};

}  // namespace

Interval Slide::inputs_for(Interval outputs) const {
  const Interval places = intersection(
      {place_of(outputs.begin, 0), place_of(outputs.end - 1, taps - 1) + 1}, {0, input});
  return places.empty() ? Interval{} : places;
}

Count Slide::taps_within(Count position, Interval places) const {
  const auto taps_before = [&](Count place) {
    return std::min(ceil_div(std::max<Count>(place - place_of(position, 0), 0), dilation), taps);
  };
  return taps_before(places.end) - taps_before(places.begin);
}

Count WindowKernel::passes(const std::array<Slide, 2>& slides) const {
  const Count together = product.k_grain / input_grain;
  return std::min(ceil_div(slides[0].taps, together) * slides[1].taps,
                  slides[0].taps * ceil_div(slides[1].taps, together));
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
