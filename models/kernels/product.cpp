#include "models/kernels/product.hpp"

namespace tilesim::kernels {
namespace {

class ProductVertex final : public Vertex {
 public:
  explicit ProductVertex(const ProductTask& task) : m_task(task) {}

  Codelet codelet() const override {
    const ProductKernel& kernel = m_task.kernel;
    return {"product", index(kernel.unit), kernel.input, kernel.partials};
  }

  Bytes state_bytes() const override {
    constexpr Count three_pointers_and_six_counts = 24;
    return Bytes(three_pointers_and_six_counts);
  }

  void for_each_operand(const OperandVisitor& visit) const override {
    const ProductTask& task = m_task;
    visit({task.streamed, 0, task.groups * task.rows * task.padded_depth()}, Access::Read);
    visit({task.held, 0, task.groups * task.padded_columns() * task.padded_depth()}, Access::Read);
    visit({task.partials, 0, task.groups * task.rows * task.padded_columns()}, Access::Write);
  }

  Work work(const WorkContext& context) const override {
    return product_work(m_task, context.workers);
  }

  bool works_like(const Vertex& other) const override {
    const auto sizes = [](const ProductTask& task) {
      return std::tie(task.groups, task.rows, task.depth, task.columns, task.kernel);
    };
    const auto* product = other.as<ProductVertex>();
    return product != nullptr && sizes(product->m_task) == sizes(m_task);
  }

  void run(TileMemory& memory, const WorkContext& /*context*/) const override {
    multiply(m_task, memory);
  }

 private:
  ProductTask m_task;
};

/// The worker cycles that the pipeline spends on a row, however many units there are.
Count turns_per_row(ElementType input) {
  constexpr Count on_floats = 8;
  constexpr Count on_narrower_types = 4;
  return input == ElementType::Float ? on_floats : on_narrower_types;
}

}  // namespace

ProductKernel ProductKernel::of(ProductUnit unit, ElementType input, ElementType partials,
                                const TileParameters& tile) {
  ProductKernel kernel{unit, input, partials, lanes_of(input), word_bytes / size_of(partials)};
  if (unit == ProductUnit::Vector) {
    return kernel;
  }
  constexpr Count row_bytes = 32;
  kernel.k_grain = row_bytes / size_of(input);
  const Count macs = tile.amp_units * tile.amp_macs.at(index(kernel.mode())) * turns_per_row(input);
  kernel.column_grain = round_up(ceil_div(macs, kernel.k_grain), lanes_of(ElementType::Half));
  return kernel;
}

std::optional<ProductKernel> ProductKernel::narrower() const {
  if (column_grain * size_of(partials) <= turns_per_row(input) * vector_word_bytes) {
    return std::nullopt;
  }
  ProductKernel kernel = *this;
  kernel.column_grain = round_up(column_grain / 2, lanes_of(ElementType::Half));
  return kernel;
}

std::unique_ptr<Vertex> make_vertex(const ProductTask& task) {
  return std::make_unique<ProductVertex>(task);
}

}  // namespace tilesim::kernels
