#include "models/kernels/elementwise.hpp"

#include "models/kernels/reduce_function.hpp"
#include "models/kernels/spread.hpp"

// The overheads are those of PopLibs's estimators; no count of the assembly is known.
namespace tilesim::kernels {
namespace {

constexpr Count elementwise_state_bytes = 12;

class FillVertex final : public Vertex {
 public:
  explicit FillVertex(FillTask task) : m_task(std::move(task)) {}

  Codelet codelet() const override { return {"fill", 0, m_task.type, m_task.type}; }
  Bytes state_bytes() const override { return Bytes(elementwise_state_bytes); }

  void for_each_operand(const OperandVisitor& visit) const override {
    visit(m_task.output, Access::Write);
  }

  Work work(const WorkContext& context) const override {
    const Count overhead = m_task.type == ElementType::Half ? half_overhead : word_overhead;
    const Count size = size_of(m_task.type);
    return spread_over_workers(
        m_task.output.run, vector_word_bytes / size, context.workers, [&](Count elements) -> Block {
          return {.overhead = overhead, .demand = {.stored = elements * size}};
        });
  }

  bool works_like(const Vertex& other) const override {
    const auto* fill = other.as<FillVertex>();
    return fill != nullptr && fill->m_task.type == m_task.type &&
           fill->m_task.output.run == m_task.output.run;
  }

  void run(TileMemory& memory, const WorkContext& /*context*/) const override {
    const Elements output = memory[m_task.output.variable];
    for (Count i = 0; i < m_task.output.run; ++i) {
      output.set(m_task.output.offset + i, m_task.value);
    }
  }

 private:
  static constexpr Count word_overhead = 23;
  static constexpr Count half_overhead = 26;

  FillTask m_task;
};

class ExpressionVertex final : public Vertex {
 public:
  explicit ExpressionVertex(ExpressionTask task) : m_task(std::move(task)) {}

  Codelet codelet() const override {
    return {m_task.is_cast() ? "cast" : "expression", 0, m_task.input_type, m_task.output_type};
  }

  Bytes state_bytes() const override {
    return Bytes(elementwise_state_bytes + (m_task.scale ? word_bytes : 0));
  }

  void for_each_operand(const OperandVisitor& visit) const override {
    visit(m_task.input, Access::Read);
    visit(m_task.output, m_task.update ? Access::Update : Access::Write);
    if (m_task.scale) {
      visit({*m_task.scale, 0, 1}, Access::Read);
    }
  }

  Work work(const WorkContext& context) const override {
    const Count grain = std::max(lanes_of(m_task.input_type), lanes_of(m_task.output_type));
    return spread_over_workers(m_task.input.run, grain, context.workers,
                               [&](Count elements) { return block_for(elements); });
  }

  void run(TileMemory& memory, const WorkContext& /*context*/) const override {
    const Elements input = memory[m_task.input.variable];
    const ReduceParameters parameters{
        m_task.square ? ReduceFunction::SquareAdd : ReduceFunction::Add, m_task.input_type,
        m_task.output_type, m_task.scale, m_task.update};
    const Reducer reducer(parameters, memory, m_task.output.variable);
    for (Count i = 0; i < m_task.input.run; ++i) {
      reducer.store(m_task.output.offset + i,
                    reducer.combine(reducer.start(), input.get(m_task.input.offset + i)));
    }
  }

 private:
  static constexpr Count cast_overhead = 38;
  static constexpr Count unary_overhead = 17;
  static constexpr Count in_place_overhead = 58;

  Block block_for(Count elements) const {
    const Count operations =
        (m_task.square ? 1 : 0) + (m_task.scale ? 1 : 0) + (m_task.update ? 1 : 0);
    const Count entry = m_task.update ? in_place_overhead : unary_overhead;
    if (!is_floating(m_task.input_type)) {
      return {.overhead = entry + elements * (scalar_loop_bundles + operations)};
    }
    const Count read = bytes_of(m_task.input_type, elements).count();
    const Count written = bytes_of(m_task.output_type, elements).count();
    return {.overhead = m_task.is_cast() ? cast_overhead : entry,
            .demand = {.loaded = read + (m_task.update ? written : 0),
                       .stored = written,
                       .stores_beside_loads = m_task.is_cast(),
                       .arithmetic = std::max<Count>(operations, 1) * std::max(read, written),
                       .is_reduction = m_task.is_of_partials}};
  }

  ExpressionTask m_task;
};

}  // namespace

std::unique_ptr<Vertex> make_vertex(FillTask task) {
  return std::make_unique<FillVertex>(std::move(task));
}

std::unique_ptr<Vertex> make_vertex(ExpressionTask task) {
  return std::make_unique<ExpressionVertex>(std::move(task));
}

}  // namespace tilesim::kernels
