#include "models/kernels/pointwise.hpp"

#include <ranges>

#include "models/kernels/pointwise_figures.hpp"
#include "models/kernels/spread.hpp"

namespace tilesim::kernels {
namespace {

class PointwiseVertex final : public Vertex {
 public:
  PointwiseVertex(PointwiseTask task, const PointwiseFigures& figures)
      : m_kernel(task.kernel), m_figures(figures), m_segments(std::move(task.segments)) {}

  Codelet codelet() const override {
    return {"pointwise", index(m_kernel.function), m_kernel.types[1], m_kernel.types[0]};
  }

  /// A pointer per operand, and for each loop a 16-bit count and stride.
  Bytes state_bytes() const override {
    Count words = 0;
    for (const Segment& segment : m_segments) {
      words += m_kernel.operands() + std::ssize(segment.loops);
    }
    return Bytes(word_bytes) * words;
  }

  void for_each_operand(const OperandVisitor& visit) const override {
    for (const Segment& segment : m_segments) {
      for (Count operand = 0; operand < m_kernel.operands(); ++operand) {
        Region region{segment.variables.at(operand), segment.offsets.at(operand), 1};
        for (const PointwiseLoop& loop : std::views::reverse(segment.loops)) {
          if (loop.strides.at(operand) != 0) {
            region.repeat({loop.count, loop.strides.at(operand)});
          }
        }
        visit(region, operand == 0 ? Access::Write : Access::Read);
      }
    }
  }

  Work work(const WorkContext& context) const override {
    constexpr Count next_run_bundles = 2;
    constexpr Count next_segment_bundles = 8;
    Count vectors = 0;
    Count stepping = (std::ssize(m_segments) - 1) * next_segment_bundles;
    for (const Segment& segment : m_segments) {
      Count runs = 1;
      for (std::size_t level = 0; level + 1 < segment.loops.size(); ++level) {
        runs *= segment.loops[level].count;
      }
      const PointwiseLoop& run = segment.loops.back();
      const bool in_vectors = std::ranges::max(run.strides) <= 1;
      vectors += runs * (in_vectors ? ceil_div(run.count, m_kernel.lanes()) : run.count);
      stepping += (runs - 1) * next_run_bundles;
    }
    // The kernel for biases is used if it is quicker. It takes one bundle per vector, and the
    // general loop takes two.
    const Count general = m_figures.entry + ceil_div(2 * vectors + stepping, context.workers);
    if (const std::optional<Block> bias = bias_block(context.workers);
        bias && bias->overhead + bias->demand.loaded / vector_word_bytes < general) {
      Work work = on_all_workers({{context.workers, {*bias}}});
      work.phases.front().supervisor = BiasFigures::supervisor;
      return work;
    }
    return spread_over_workers(vectors, 1, context.workers, [&](Count share) {
      Block block = block_for(share);
      block.overhead += ceil_div(stepping, context.workers);
      return block;
    });
  }

  bool works_like(const Vertex& other) const override {
    const auto* twin = other.as<PointwiseVertex>();
    return twin != nullptr &&
           std::ranges::equal(twin->m_segments, m_segments, {}, &Segment::loops, &Segment::loops) &&
           twin->m_kernel == m_kernel;
  }

  void run(TileMemory& memory, const WorkContext& /*context*/) const override {
    for (const Segment& segment : m_segments) {
      const auto operand = [&](Count i) {
        return memory[segment.variables.at(std::min(i, m_kernel.operands() - 1))];
      };
      const PerOperand<Elements> operands{operand(0), operand(1), operand(2), operand(3)};
      walk(operands, {segment.loops.data(), segment.loops.size()}, segment.offsets);
    }
  }

 private:
  /// One worker's work in the kernel for biases. Empty if that kernel cannot take all the segments.
  std::optional<Block> bias_block(Count workers) const {
    if (!BiasFigures::suits(m_kernel)) {
      return std::nullopt;
    }
    Count strips = 0;
    Count rows = 0;
    bool is_broadcast = false;
    for (const Segment& segment : m_segments) {
      const PointwiseLoop& run = segment.loops.back();
      if (run.count % BiasFigures::strip_elements != 0 ||
          std::ranges::count(run.strides, 1) < m_kernel.operands()) {
        return std::nullopt;
      }
      Count own_strips = run.count / BiasFigures::strip_elements;
      Count own_rows = 1;
      for (const PointwiseLoop& loop : std::span(segment.loops.data(), segment.loops.size() - 1)) {
        const bool repeats_bias = loop.strides[2] == 0;
        (repeats_bias ? own_rows : own_strips) *= loop.count;
      }
      is_broadcast = is_broadcast || own_rows > 1;
      strips += own_strips;
      rows += own_strips * ceil_div(own_rows, workers);
    }
    const Count bytes = bytes_of(ElementType::Half, rows * BiasFigures::strip_elements).count();
    const Block block{
        .overhead = BiasFigures::entry + strips * BiasFigures::per_strip,
        .demand = {
            .loaded = bytes, .stored = bytes, .stores_beside_loads = true, .arithmetic = bytes}};
    return is_broadcast ? std::optional(block) : std::nullopt;
  }

  Block block_for(Count vectors) const {
    const ElementType type = m_kernel.vector_type();
    if (const std::optional<Count> per_element = scalar_bundles(m_kernel)) {
      return {.overhead = m_figures.entry + vectors * *per_element};
    }
    const bool casts = m_kernel.function == PointwiseFunction::Cast;
    const Count elements = vectors * m_kernel.lanes();
    // A second operand comes in on the second load port.
    Block block{.overhead = m_figures.entry + vectors * m_figures.per_vector,
                .demand = {.loaded = elements * size_of(casts ? m_kernel.types[1] : type),
                           .stored = elements * size_of(type),
                           .stores_beside_loads = casts}};
    block.demand.untimed.loaded = (m_kernel.operands() - 2) * block.demand.loaded;
    for (const SlowOp op : m_figures.slow) {
      block.demand.add_slow(op, type, elements);
    }
    if (m_figures.slow.empty()) {
      block.demand.arithmetic = vectors * vector_word_bytes;
    }
    return block;
  }

  void walk(const PerOperand<Elements>& operands, std::span<const PointwiseLoop> loops,
            PerOperand<Count> at) const {
    for (Count turn = 0; turn < loops.front().count; ++turn) {
      if (loops.size() > 1) {
        walk(operands, loops.subspan(1), at);
      } else {
        const double second =
            m_kernel.operands() > 2 ? operands[2].get(at[2]) : m_kernel.constants[0];
        const double third =
            m_kernel.operands() > 3 ? operands[3].get(at[3]) : m_kernel.constants[1];
        operands[0].set(at[0], apply(operands[1].get(at[1]), second, third));
      }
      std::ranges::transform(at, loops.front().strides, at.begin(), std::plus{});
    }
  }

  double apply(double a, double b, double c) const {
    if (only_picks(m_kernel.function)) {
      return pick(m_kernel.function, a, b, c);
    }
    if (is_update(m_kernel.function)) {
      return apply_update(m_kernel.function, m_kernel.constants, static_cast<float>(a),
                          static_cast<float>(b), static_cast<float>(c));
    }
    if (is_floating(m_kernel.types[0])) {
      return apply_to_floats(m_kernel.function, static_cast<float>(a), static_cast<float>(b),
                             static_cast<float>(c));
    }
    return apply_to_integers(m_kernel.function, m_kernel.types[0], a, b);
  }

  PointwiseKernel m_kernel;
  PointwiseFigures m_figures;
  std::vector<Segment> m_segments;
};

}  // namespace

Count PointwiseKernel::half_operands() const {
  return std::ranges::count(std::span(types).first(operands()), ElementType::Half);
}

ElementType PointwiseKernel::vector_type() const {
  // One instruction gives a·x + b·y for four halves, through accumulators that are floats.
  const bool is_linear =
      function == PointwiseFunction::Affine || function == PointwiseFunction::ScaledAdd;
  const bool stays_in_halves = is_linear && half_operands() == operands();
  return is_update(function) && !stays_in_halves ? ElementType::Float : types[0];
}

Count PointwiseKernel::lanes() const {
  const Count output = lanes_of(vector_type());
  return function == PointwiseFunction::Cast || function == PointwiseFunction::Where
             ? std::min(output, lanes_of(types[1]))
             : output;
}

std::unique_ptr<Vertex> make_vertex(PointwiseTask task) {
  const PointwiseFigures figures = figures_of(task.kernel);
  return make_vertex(std::move(task), figures);
}

std::unique_ptr<Vertex> make_vertex(PointwiseTask task, const PointwiseFigures& figures) {
  return std::make_unique<PointwiseVertex>(std::move(task), figures);
}

}  // namespace tilesim::kernels
