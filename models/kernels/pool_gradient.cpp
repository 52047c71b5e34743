#include "models/kernels/pool_gradient.hpp"

#include <cmath>

#include "models/kernels/spread.hpp"
#include "models/kernels/window_figures.hpp"

namespace tilesim::kernels {
namespace {

/// The rows and the columns that a variable holds of each plane.
using Patch = std::array<Interval, 2>;

class PoolGradientVertex final : public Vertex {
 public:
  explicit PoolGradientVertex(const PoolGradientTask& task)
      : m_task(task),
        m_windows{task.windows(0), task.windows(1)},
        m_halo{task.halo(0), task.halo(1)} {}

  Codelet codelet() const override {
    return {"pool gradient", index(m_task.function), m_task.type, m_task.type};
  }

  Bytes state_bytes() const override {
    constexpr Count four_pointers_and_sixteen_counts = 48;
    return Bytes(four_pointers_and_sixteen_counts);
  }

  void for_each_operand(const OperandVisitor& visit) const override {
    if (elements(m_windows) > 0) {
      visit({m_task.gradient, 0, elements(m_windows)}, Access::Read);
    }
    if (finds_maxima()) {
      visit({m_task.image, 0, elements(m_halo)}, Access::Read);
      visit({m_task.winners, 0, elements(m_windows)}, Access::Write);
    }
    visit({m_task.result, 0, elements(m_task.pixels)}, Access::Write);
  }

  Work work(const WorkContext& context) const override {
    Work work = spread_over_workers(positions(m_task.pixels), 1, context.workers,
                                    [&](Count pixels) { return summing(pixels); });
    if (finds_maxima()) {
      const Work finding = spread_over_workers(positions(m_windows), 1, context.workers,
                                               [&](Count windows) { return searching(windows); });
      work.phases.insert(work.phases.begin(), finding.phases.front());
    }
    return work;
  }

  void run(TileMemory& memory, const WorkContext& /*context*/) const override {
    std::vector<float> sums(elements(m_task.pixels));
    for (Count lane = 0; lane < m_task.planes * m_task.block; ++lane) {
      for (Count row = m_windows[0].begin; row < m_windows[0].end; ++row) {
        for (Count column = m_windows[1].begin; column < m_windows[1].end; ++column) {
          add_window(memory, {lane, row, column}, sums);
        }
      }
    }
    const Elements result = memory[m_task.result];
    for (Count i = 0; i < std::ssize(sums); ++i) {
      result.set(i, sums[i]);
    }
  }

 private:
  /// A window or a pixel of one channel of one sample.
  struct Point {
    Count lane;
    Count row;
    Count column;
  };

  bool takes_max() const { return m_task.function == WindowFunction::Max; }
  bool finds_maxima() const { return takes_max() && elements(m_halo) > 0; }
  Count taps() const { return m_task.slides[0].taps * m_task.slides[1].taps; }
  Count positions(const Patch& patch) const {
    return m_task.planes * patch[0].size() * patch[1].size();
  }
  Count elements(const Patch& patch) const { return positions(patch) * m_task.block; }
  Count bytes(Count count) const { return count * m_task.block * size_of(m_task.type); }

  /// The work of one worker that searches `windows` windows for their maxima.
  Block searching(Count windows) const {
    const Count runs = ceil_div(windows, m_windows[1].size());
    const Count tap_bytes = checked_product(bytes(windows), taps());
    return {.overhead = PoolFigures::entry + runs * PoolFigures::per_row +
                        windows * PoolFigures::per_vector_and_run(m_task.function),
            .demand = {.loaded = tap_bytes,
                       .stored = windows * m_task.block * word_bytes,
                       .arithmetic = tap_bytes * PoolGradientFigures::steps_to_find}};
  }

  /// The work of one worker that sums the gradients of `pixels` pixels. A tap reaches only one
  /// pixel in each stride.
  Block summing(Count pixels) const {
    const auto& [down, across] = m_task.slides;
    const Count runs = ceil_div(pixels, m_task.pixels[1].size());
    const Count tap_runs =
        runs * std::min(down.transposed().live_taps(), m_windows[0].size()) * across.taps;
    const Count reached = ceil_div(checked_product(pixels, taps()), down.stride * across.stride);
    const Count visited =
        bytes(std::min(reached, pixels * m_windows[0].size() * m_windows[1].size()));
    return {.overhead =
                PoolFigures::entry + runs * PoolFigures::per_row + tap_runs * PoolFigures::per_run,
            .demand = {.loaded = visited * PoolGradientFigures::loads(m_task.function),
                       .stored = visited + bytes(pixels),
                       .arithmetic = visited * PoolGradientFigures::steps(m_task.function)}};
  }

  /// The position of a point in a patch's variable. Empty if the patch does not hold it.
  std::optional<Count> address(const Patch& patch, Point point) const {
    const Count row = point.row - patch[0].begin;
    const Count column = point.column - patch[1].begin;
    if (row < 0 || row >= patch[0].size() || column < 0 || column >= patch[1].size()) {
      return std::nullopt;
    }
    const Count plane = point.lane / m_task.block;
    return ((plane * patch[0].size() + row) * patch[1].size() + column) * m_task.block +
           point.lane % m_task.block;
  }

  Point pixel_at(Point window, Count tap) const {
    const auto& [down, across] = m_task.slides;
    return {window.lane, down.place_of(window.row, tap / across.taps),
            across.place_of(window.column, tap % across.taps)};
  }

  /// The first tap at which a window has its maximum, or -1 if it covers only pads. As in PyTorch,
  /// a NaN beats everything before it.
  Count first_largest_tap(const Elements& image, Point window) const {
    Count winner = -1;
    double largest = 0;
    for (Count tap = 0; tap < taps(); ++tap) {
      const std::optional<Count> pixel = address(m_halo, pixel_at(window, tap));
      if (pixel && (winner < 0 || image.get(*pixel) > largest || std::isnan(image.get(*pixel)))) {
        winner = tap;
        largest = image.get(*pixel);
      }
    }
    return winner;
  }

  void add_window(TileMemory& memory, Point window, std::vector<float>& sums) const {
    const Count own = address(m_windows, window).value();
    double share = memory[m_task.gradient].get(own);
    Interval reached{0, takes_max() ? 0 : taps()};
    if (finds_maxima()) {
      const Count winner = first_largest_tap(memory[m_task.image], window);
      memory[m_task.winners].set(own, static_cast<double>(winner));
      reached = {std::max<Count>(winner, 0), winner + 1};
    } else {
      share /= static_cast<double>(
          mean_divisor(m_task.function, m_task.slides, window.row, window.column));
    }
    for (Count tap = reached.begin; tap < reached.end; ++tap) {
      if (const std::optional<Count> pixel = address(m_task.pixels, pixel_at(window, tap))) {
        sums[*pixel] += static_cast<float>(share);
      }
    }
  }

  PoolGradientTask m_task;
  Patch m_windows;
  Patch m_halo;
};

}  // namespace

Interval windows_touching(const Slide& slide, Interval pixels) {
  return slide.transposed().inputs_for(pixels);
}

Interval halo_of(const Slide& slide, Interval pixels) {
  const Interval windows = windows_touching(slide, pixels);
  return windows.empty() ? Interval{} : slide.inputs_for(windows);
}

Interval PoolGradientTask::windows(std::size_t axis) const {
  return windows_touching(slides.at(axis), pixels.at(axis));
}

Interval PoolGradientTask::halo(std::size_t axis) const {
  return halo_of(slides.at(axis), pixels.at(axis));
}

std::unique_ptr<Vertex> make_vertex(const PoolGradientTask& task) {
  return std::make_unique<PoolGradientVertex>(task);
}

}  // namespace tilesim::kernels
