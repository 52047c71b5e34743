#include "models/compiler/ops/matmul.hpp"

#include <cmath>

#include <fmt/core.h>

#include "models/compiler/ops/keys.hpp"
#include "models/compiler/ops/table.hpp"
#include "models/compiler/planners/dense/plan.hpp"
#include "models/kernels/elementwise.hpp"
#include "models/tensor/views.hpp"

namespace tilesim {
namespace {

class Matmul final : public Operation {
 public:
  Matmul(MatmulShapes given_shapes, ElementType stored_type, dense::Product given_product,
         dense::Options given_options)
      : shapes(std::move(given_shapes)),
        stored(stored_type),
        product(given_product),
        options(given_options) {}

  std::vector<TensorType> result_types() const override {
    return {{shapes.result(), product.output}};
  }

  bool reads_whole(std::size_t /*input*/) const override { return true; }

  Count flops() const override {
    return element_count({2, product.groups, product.m, product.k, product.n});
  }

  std::optional<Slicing> slicing(std::size_t input, Count axis) const override {
    return shapes.slicing(input, axis);
  }

  Reference evaluate(Arrays inputs) const override {
    const auto depth = static_cast<double>(product.k);
    return {shapes.multiply(*inputs[0], *inputs[1], product.output),
            root_mean_square(*inputs[0]) * root_mean_square(*inputs[1]) * std::sqrt(depth),
            allowance_of_sum(product.output, product.partials, depth)};
  }

  MatmulShapes shapes;
  ElementType stored;  ///< The operands' type, which the kernels may need widened.
  dense::Product product;
  dense::Options options;
};

dense::Options read_options(const Field& op) {
  dense::Options options{.partition = read_partition(op, "m, k and n"), .rank = read_plan_rank(op)};
  options.memory_proportion = read_memory_proportion(op, options.memory_proportion);
  return options;
}

std::unique_ptr<Operation> read_matmul(const Field& op, const OpContext& context) {
  const TensorType& a = context.inputs[0].type;
  const TensorType& b = context.inputs[1].type;
  MatmulShapes shapes({a.shape, read_flag(op, "transpose_a")},
                      {b.shape, read_flag(op, "transpose_b")});
  return make_matmul(std::move(shapes), a.element, read_partials(op), read_options(op),
                     context.machine);
}

PlanFacts facts_of(const dense::Product& product, const dense::Choice& choice) {
  const auto [m, k, n] = choice.partition();
  const std::vector<Count> serial{choice.swapped ? choice.serial_columns : 1, choice.serial_depth,
                                  choice.swapped ? 1 : choice.serial_columns};
  std::vector padded{product.m, round_up(product.k, choice.kernel.k_grain), product.n};
  Count& columns = choice.swapped ? padded.front() : padded.back();
  columns = round_up(columns, choice.kernel.column_grain);
  return {{"groups", product.groups},
          {"shape", std::vector{product.m, product.k, product.n}},
          {"padded_shape", padded},
          {"kernel", std::string(choice.kernel.unit == ProductUnit::Matrix ? "matrix" : "vector")},
          {"input", std::string(name_of(product.input))},
          {"partials", std::string(name_of(product.partials))},
          {"swapped", choice.swapped},
          {"partition", std::vector{m, k, n}},
          {"group_split", choice.parallel.groups},
          {"serial", serial},
          {"tiles", choice.tiles()}};
}

class MatmulPlan final : public UnitPlan {
 public:
  MatmulPlan(std::span<const Member> unit, const Machine& machine, TileSet tiles)
      : m_op(dynamic_cast<const Matmul&>(*unit.front().operation)),
        m_choice(dense::choose(m_op.product, m_op.options, machine, tiles.size)),
        m_plan(dense::plan(m_op.product, m_choice, machine, tiles, true)) {
    const bool swapped = m_choice.swapped;
    const MatmulShapes& shapes = m_op.shapes;
    const auto wanted = [](Layout layout) {
      return WantedInput{.layout = share(std::move(layout)), .priced = true, .padded = true};
    };
    // Lowering needs only the operands' slices, so their layouts move to the terms.
    Layout a = std::move((swapped ? m_plan.held : m_plan.streamed).layout);
    Layout b = std::move((swapped ? m_plan.streamed : m_plan.held).layout);
    Layout result = std::move(m_plan.result);
    if (swapped) {
      result = transposed(std::move(result), std::array<Count, 3>{0, 2, 1});
    }
    members.push_back(
        {{wanted(shapes.layout_of_a(std::move(a))), wanted(shapes.layout_of_b(std::move(b)))},
         {share(shapes.layout_of_result(std::move(result)))},
         facts_of(m_op.product, m_choice)});
    estimate = dense::Prices(m_op.product, machine).estimate(m_choice);
    compute_sets = m_plan.compute_sets();
    if (m_op.stored != m_op.product.input) {
      estimate.cycles.mention(dense::phase::cast);
      ++compute_sets;
      notes.emplace_back("it runs as half: fp8 input is cast to half");
    }
    has_pinned_partition = m_op.options.partition.has_value();
  }

  void lower(std::span<MemberTensors> tensors, Builder& builder) const override {
    MemberTensors& own = tensors.front();
    const std::vector<Tensor> operands =
        m_op.stored == m_op.product.input ? own.inputs : widened(own.inputs, builder);
    const std::size_t streamed = m_choice.swapped ? 1 : 0;
    own.results = {
        {members.front().results.front(), m_op.product.output,
         dense::lower(m_plan, operands[streamed].variables, operands[1 - streamed].variables,
                      builder.tensor_storage(own.name), builder)}};
  }

 private:
  std::vector<Tensor> widened(std::span<const Tensor> operands, Builder& builder) const {
    const StorageId storage = builder.temporary_storage("widened input");
    std::vector<Tensor> wide;
    std::vector<Launch> launches;
    for (const Tensor& narrow : operands) {
      wide.push_back(builder.add_tensor(narrow.layout, m_op.product.input, storage));
      for (std::size_t i = 0; i < narrow.variables.size(); ++i) {
        const auto [tile, elements] = narrow.layout->buffers[i];
        const ExpressionTask cast{{narrow.variables[i], 0, elements},
                                  {wide.back().variables[i], 0, elements},
                                  narrow.type,
                                  wide.back().type};
        launches.push_back({tile, make_vertex(cast)});
      }
    }
    builder.compute(dense::phase::cast, std::move(launches));
    return wide;
  }

  const Matmul& m_op;
  dense::Choice m_choice;
  dense::Plan m_plan;
};

}  // namespace

std::unique_ptr<Operation> make_matmul(MatmulShapes shapes, ElementType type,
                                       std::optional<ElementType> partials,
                                       const dense::Options& options, const Machine& machine) {
  using enum ElementType;
  dense::Product product{shapes.groups(), shapes.m(), shapes.k(), shapes.n()};
  product.output = type == Float ? Float : Half;
  // The matrix unit takes fp8 only with half partials.
  const bool in_fp8 = type == Fp8 && partials != Float &&
                      machine.tile.amp_macs.at(index(MatrixMode::Fp8ToHalf)) > 0;
  product.input = in_fp8 ? Fp8 : product.output;
  product.partials = in_fp8 || (partials == Half && product.output == Half) ? Half : Float;
  auto matmul = std::make_unique<Matmul>(std::move(shapes), type, product, options);
  matmul->flops();  // Refuses a size past 64 bits before anything is planned.
  return matmul;
}

Cycles estimate_matmul(const Operation& matmul, const Machine& machine) {
  const auto& op = dynamic_cast<const Matmul&>(matmul);
  return dense::Prices(op.product, machine)
      .cycles(dense::choose(op.product, op.options, machine, machine.tiles));
}

OpKind matmul_kind() {
  return {.name = "matmul",
          .keys = {"transpose_a", "transpose_b", "partials", "memory_proportion", "partition",
                   "plan_rank"},
          .input_count = {2, 2},
          .chooses_layouts = true,
          .type_rule = TypeRule::Product,
          .read = read_matmul,
          .plan = make_plan<MatmulPlan>};
}

}  // namespace tilesim
