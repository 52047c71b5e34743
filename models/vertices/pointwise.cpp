#include "models/vertices/pointwise.hpp"

#include <optional>

#include "models/vertices/spread.hpp"

namespace tilesim {
namespace {

/// A kernel's bundles. Those per vector are beside its load, its store and its slow instruction.
/// They are PopLibs's: of the assembly for add, sub, mul and half GELU, and else of the estimator.
struct LoopBundles {
  Count entry;
  Count entry_in_place;
  Count per_float_vector;
  Count per_half_vector;
  std::optional<SlowOp> slow{};
};

LoopBundles bundles_of(const PointwiseKernel& kernel) {
  using enum PointwiseFunction;
  const Count binary = kernel.types[0] == ElementType::Half ? 26 : 29;
  const Count saved = kernel.in_place ? 2 : 0;
  const auto table = std::to_array<std::pair<PointwiseFunction, LoopBundles>>({
      {Add, {binary, 58, 0, 0}},
      {Sub, {binary, 58, 0, 0}},
      {Mul, {binary, 58, 0, 0}},
      {Div, {binary, 58, 4, 9, SlowOp::Divide}},
      {ReluGrad, {binary, 58, 1, 1}},             // Assumed, as ReLU
      {GeluGrad, {30, 30, 6, 12, SlowOp::Tanh}},  // Assumed, GELU and six more
      {Max, {binary, 58, 1, 1}},                  // Assumed, as ReLU
      {Min, {binary, 58, 1, 1}},                  // The same
      {Pow, {binary, 58, 16, 10, SlowOp::Exp}},   // Assumed: a log and a product more
      {Equal, {binary, 58, 0, 0}},                // A scalar loop
      {Less, {binary, 58, 0, 0}},                 // The same
      {Where, {binary, 58, 0, 0}},                // The same
      {Relu, {17, 55, 1, 1}},
      {Gelu, {30, 30, 0, 6, SlowOp::Tanh}},
      {Sigmoid, {17, 55, 2 - saved, 4 - saved, SlowOp::Tanh}},
      {Tanh, {17, 55, 2 - saved, 2 - saved, SlowOp::Tanh}},
      {Exp, {33, 33, 0, 0, SlowOp::Exp}},
      {Sqrt, {17, 17, 0, 3, SlowOp::Sqrt}},
      {Cast, {38, 38, 0, 0}},
      {Inverse, {17, 17, 4, 9, SlowOp::Divide}},    // Assumed, as division
      {InverseSqrt, {17, 17, 0, 3, SlowOp::Sqrt}},  // Assumed, as the root
      {Erf, {30, 30, 20, 24, SlowOp::Exp}},         // Assumed, a division and a quintic more
      {ExactGelu, {30, 30, 24, 28, SlowOp::Exp}},   // Assumed, that and four more
      {Clip, {17, 55, 1, 1}},                       // Assumed, as ReLU
  });
  return row_of(table, kernel.function);
}

class PointwiseVertex final : public Vertex {
 public:
  explicit PointwiseVertex(PointwiseTask task)
      : m_kernel(task.kernel), m_segments(std::move(task.segments)) {}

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
        PerAxis<Loop> nest;
        for (const PointwiseLoop& loop : segment.loops) {
          if (loop.strides.at(operand) != 0) {
            nest.push_back({loop.count, loop.strides.at(operand)});
          }
        }
        visit(Region::strided(segment.variables.at(operand), segment.offsets.at(operand),
                              std::span(nest.data(), nest.size())),
              operand == 0 ? Access::Write : Access::Read);
      }
    }
  }

  Work work(const WorkContext& context) const override {
    constexpr Count next_run_bundles = 2;
    constexpr Count next_segment_bundles = 8;
    Count vectors = 0;
    Count turning = (std::ssize(m_segments) - 1) * next_segment_bundles;
    for (const Segment& segment : m_segments) {
      Count runs = 1;
      for (std::size_t level = 0; level + 1 < segment.loops.size(); ++level) {
        runs *= segment.loops[level].count;
      }
      const PointwiseLoop& run = segment.loops.back();
      const bool in_vectors = std::ranges::max(run.strides) <= 1;
      vectors += runs * (in_vectors ? ceil_div(run.count, m_kernel.lanes()) : run.count);
      turning += (runs - 1) * next_run_bundles;
    }
    const LoopBundles bundles = bundles_of(m_kernel);
    return spread_over_workers(vectors, 1, context.workers, [&](Count share) {
      Block block = block_for(bundles, share);
      block.overhead += ceil_div(turning, context.workers);
      return block;
    });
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
  Block block_for(const LoopBundles& bundles, Count vectors) const {
    const Count entry = m_kernel.in_place ? bundles.entry_in_place : bundles.entry;
    const ElementType output = m_kernel.types[0];
    if (!is_floating(output) || !is_floating(m_kernel.types[1])) {
      return {.overhead = entry + vectors * (scalar_loop_bundles + m_kernel.operands() - 1)};
    }
    const bool halves = output == ElementType::Half;
    const bool casts = m_kernel.function == PointwiseFunction::Cast;
    const Count elements = vectors * m_kernel.lanes();
    // A second operand comes in on the second load port.
    Block block{
        .overhead = entry + vectors * (halves ? bundles.per_half_vector : bundles.per_float_vector),
        .stream = {.loaded = elements * size_of(casts ? m_kernel.types[1] : output),
                   .stored = elements * size_of(output),
                   .stores_beside_loads = casts}};
    if (bundles.slow) {
      block.stream.add_slow(*bundles.slow, output, elements);
    } else {
      block.stream.arithmetic = vectors * vector_word_bytes;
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
    if (is_floating(m_kernel.types[0])) {
      return apply_to_floats(m_kernel.function, static_cast<float>(a), static_cast<float>(b));
    }
    return apply_to_integers(m_kernel.function, m_kernel.types[0], a, b);
  }

  PointwiseKernel m_kernel;
  std::vector<Segment> m_segments;
};

}  // namespace

Count PointwiseKernel::lanes() const {
  const Count output = lanes_of(types[0]);
  return function == PointwiseFunction::Cast || function == PointwiseFunction::Where
             ? std::min(output, lanes_of(types[1]))
             : output;
}

std::unique_ptr<Vertex> make_vertex(PointwiseTask task) {
  return std::make_unique<PointwiseVertex>(std::move(task));
}

}  // namespace tilesim
