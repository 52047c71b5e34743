// The figures are those of PopLibs's estimators, which docs/products.md gives as formulas.
#include "models/kernels/partial_sum.hpp"

#include "models/kernels/spread.hpp"

namespace tilesim::kernels {
namespace {

/// The accumulators take two vector words at once.
constexpr Count accumulator_bytes = 2 * vector_word_bytes;

class PartialSumVertex final : public Vertex {
 public:
  explicit PartialSumVertex(PartialSumTask task) : m_task(std::move(task)) {}

  Codelet codelet() const override {
    return {"partial sum", 0, m_task.shape.partials, m_task.shape.output};
  }

  bool is_reduction() const override { return true; }

  Bytes state_bytes() const override {
    constexpr Count three_pointers_and_two_counts = 16;
    return Bytes(three_pointers_and_two_counts);
  }

  void for_each_operand(const OperandVisitor& visit) const override {
    for (const PartialSumTask::Term& term : m_task.terms) {
      visit(term.partials, Access::Read);
    }
    visit({m_task.output, 0, m_task.shape.elements},
          m_task.updates ? Access::Update : Access::Write);
  }

  Work work(const WorkContext& context) const override {
    const PartialSumLoop loop = PartialSumLoop::of(m_task.shape);
    const Count turns = ceil_div(m_task.shape.elements, loop.elements_per_turn);
    Work work = spread_over_workers(turns, 1, context.workers, [&](Count share) -> Block {
      return {.overhead = loop.entry + share * loop.bundles_per_turn,
              .demand = {.loaded = share * loop.per_turn.loaded,
                         .stored = share * loop.per_turn.stored,
                         .accumulated = share * loop.per_turn.accumulated,
                         .is_reduction = true,
                         .untimed = {.loaded = share * loop.per_turn.untimed.loaded}}};
    });
    work.phases.front().supervisor = loop.supervisor;
    return work;
  }

  bool works_like(const Vertex& other) const override {
    const auto* sum = other.as<PartialSumVertex>();
    return sum != nullptr && sum->m_task.shape == m_task.shape &&
           sum->m_task.updates == m_task.updates;
  }

  void run(TileMemory& memory, const WorkContext& /*context*/) const override {
    const Elements output = memory[m_task.output];
    std::vector<float> sums(m_task.shape.elements);
    for (Count i = 0; m_task.updates && i < std::ssize(sums); ++i) {
      sums[i] = static_cast<float>(output.get(i));
    }
    for (const auto& [region, first] : m_task.terms) {
      const Elements partials = memory[region.variable];
      for (Count i = 0; i < region.run; ++i) {
        sums[first + i] += static_cast<float>(partials.get(region.offset + i));
      }
    }
    for (Count i = 0; i < std::ssize(sums); ++i) {
      output.set(i, sums[i]);
    }
  }

 private:
  PartialSumTask m_task;
};

}  // namespace

PartialSumLoop PartialSumLoop::of(const PartialSumShape& shape) {
  constexpr Count most_contiguous_bytes = Count{32} * 1024;
  constexpr Cycles contiguous_supervisor{20};
  constexpr Count contiguous_entry = 20;
  constexpr Count pointer_entry = 29;
  const Count turn_bundles = shape.partials == ElementType::Half ? 5 : 4;
  const Count lanes = accumulator_bytes / size_of(shape.partials);
  Demand demand{.loaded = shape.slices * accumulator_bytes,
                .stored = lanes * size_of(shape.output),
                .accumulated = shape.slices * accumulator_bytes};
  const Count received = (shape.slices - 1) * shape.elements * size_of(shape.partials);
  if (shape.elements % lanes != 0 || (received > most_contiguous_bytes && !shape.is_fast)) {
    // The general kernel loads a pointer to each slice, and one to the output.
    return {starting_workers, pointer_entry, lanes, turn_bundles + shape.slices + 1, demand};
  }
  if (shape.is_fast) {
    // These loads use the second port.
    demand.untimed.loaded = (shape.slices - 1) * vector_word_bytes;
    demand.loaded -= demand.untimed.loaded;
  }
  return {contiguous_supervisor, contiguous_entry, lanes, turn_bundles, demand};
}

std::unique_ptr<Vertex> make_vertex(PartialSumTask task) {
  return std::make_unique<PartialSumVertex>(std::move(task));
}

}  // namespace tilesim::kernels
