#include <cmath>

#include <fmt/core.h>

#include "models/dense/plan.hpp"
#include "models/ops/keys.hpp"
#include "models/ops/matmul_shapes.hpp"
#include "models/ops/table.hpp"
#include "models/tensor/views.hpp"
#include "models/vertices/elementwise.hpp"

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

  Count flops() const override {
    return element_count({2, product.groups, product.m, product.k, product.n});
  }

  Reference evaluate(Arrays inputs) const override {
    // Half partials are rounded after every grain of k, and those errors add as squares.
    constexpr double depth_within_allowance = 64;
    const auto depth = static_cast<double>(product.k);
    const double roundings =
        product.partials == ElementType::Half ? std::max(1.0, depth / depth_within_allowance) : 1;
    return {shapes.multiply(*inputs[0], *inputs[1], product.output),
            root_mean_square(*inputs[0]) * root_mean_square(*inputs[1]) * std::sqrt(depth),
            allowance_of(product.output) * std::sqrt(roundings)};
  }

  MatmulShapes shapes;
  ElementType stored;  ///< The operands' type, which the kernels may need widened.
  dense::Product product;
  dense::Options options;
};

dense::Options read_options(const Field& op) {
  dense::Options options;
  if (const std::optional<Field> field = op.find("memory_proportion")) {
    options.memory_proportion = field->number();
    if (!(options.memory_proportion >= 0 && options.memory_proportion <= 1)) {
      field->refuse(fmt::format("{} is out of range", field->text()), "use 0 to 1");
    }
  }
  if (const std::optional<Field> field = op.find("partition")) {
    const std::vector<Field> splits = field->items();
    std::array<Count, 3>& partition = options.partition.emplace();
    if (splits.size() != partition.size()) {
      field->refuse(fmt::format("it has {}", counted(std::ssize(splits), "number")),
                    "give the splits of m, k and n, as in [4, 2, 8]");
    }
    std::ranges::transform(splits, partition.begin(),
                           [](const Field& split) { return split.integer(1, INT32_MAX); });
  }
  if (const std::optional<Field> field = op.find("plan_rank")) {
    options.rank = field->integer(0, dense::largest_plan_rank);
  }
  return options;
}

std::unique_ptr<Operation> read_matmul(const Field& op, const OpContext& context) {
  using enum ElementType;
  const TensorType& a = context.inputs[0].type;
  const TensorType& b = context.inputs[1].type;
  MatmulShapes shapes({a.shape, read_flag(op, "transpose_a")},
                      {b.shape, read_flag(op, "transpose_b")});
  if (a.element != b.element || !is_floating(a.element)) {
    op.refuse(fmt::format("its inputs are {} and {}", name_of(a.element), name_of(b.element)),
              "make both float, both half or both fp8, with a cast if need be");
  }
  const std::optional<ElementType> asked = read_type(op, "partials");
  if (asked && !is_float_or_half(*asked)) {
    op.require("partials", {}).refuse("partials cannot have this type", "use float or half");
  }

  dense::Product product{shapes.groups(), shapes.m(), shapes.k(), shapes.n()};
  product.output = a.element == Float ? Float : Half;
  // The matrix unit takes fp8 only with half partials.
  const bool in_fp8 = a.element == Fp8 && asked != Float &&
                      context.machine.tile.amp_macs.at(index(MatrixMode::Fp8ToHalf)) > 0;
  product.input = in_fp8 ? Fp8 : product.output;
  product.partials = in_fp8 || (asked == Half && product.output == Half) ? Half : Float;
  auto matmul = std::make_unique<Matmul>(std::move(shapes), a.element, product, read_options(op));
  matmul->flops();  // Refuses a size past 64 bits before anything is planned.
  return matmul;
}

PlanFacts facts_of(const dense::Product& product, const dense::Choice& choice) {
  const auto [m, k, n] = choice.partition();
  const std::vector<Count> serial{choice.swapped ? choice.serial_columns : 1, choice.serial_depth,
                                  choice.swapped ? 1 : choice.serial_columns};
  return {{"groups", product.groups},
          {"shape", std::vector{product.m, product.k, product.n}},
          {"kernel", std::string(choice.kernel.unit == ProductUnit::Matrix ? "matrix" : "vector")},
          {"input", std::string(name_of(product.input))},
          {"partials", std::string(name_of(product.partials))},
          {"swapped", choice.swapped},
          {"partition", std::vector{m, k, n}},
          {"group_split", choice.parallel.groups},
          {"serial", serial},
          {"tiles", choice.tiles()}};
}

std::string memory_advice(const dense::Product& product, dense::Options options, Bytes taken,
                          const Machine& machine, Count tiles) {
  const bool pinned = options.partition.has_value();
  const dense::Choice least = dense::choose(product, {.memory_proportion = 0}, machine, tiles);
  const Bytes bytes = dense::CostModel(product, machine).temp_bytes(least);
  const std::string nearest = fmt::format(
      "partition {} in {}, with {} temporary bytes a tile", bracketed(least.partition()),
      counted(least.rounds(), "round"), with_commas(bytes.count()));
  if (bytes > machine.tile.memory) {
    return fmt::format("has no plan that fits, and the nearest is {}; split the product", nearest);
  }
  if (bytes >= taken) {
    return fmt::format("already has its smallest plan, {}", nearest);
  }
  return fmt::format("plans {} temporary bytes a tile, and its smallest plan is {}; {}",
                     with_commas(taken.count()), nearest,
                     pinned ? "leave its partition out" : "lower its memory_proportion");
}

class MatmulPlan final : public UnitPlan {
 public:
  MatmulPlan(std::span<const Member> unit, const Machine& machine, TileSet tiles)
      : m_op(dynamic_cast<const Matmul&>(*unit.front().operation)),
        m_choice(dense::choose(m_op.product, m_op.options, machine, tiles.size)),
        m_plan(dense::plan(m_op.product, m_choice, machine, tiles)) {
    const bool swapped = m_choice.swapped;
    const MatmulShapes& shapes = m_op.shapes;
    const auto wanted = [](Layout layout) {
      return WantedInput{.layout = share(std::move(layout)), .priced = true, .padded = true};
    };
    const Layout result =
        swapped ? transposed(m_plan.result, std::array<Count, 3>{0, 2, 1}) : m_plan.result;
    members.push_back(
        {{wanted(shapes.layout_of_a((swapped ? m_plan.held : m_plan.streamed).layout)),
          wanted(shapes.layout_of_b((swapped ? m_plan.streamed : m_plan.held).layout))},
         {share(shapes.layout_of_result(result))},
         facts_of(m_op.product, m_choice)});
    estimate = dense::CostModel(m_op.product, machine).estimate(m_choice);
    compute_sets = m_plan.compute_sets();
    if (m_op.stored != m_op.product.input) {
      estimate.cycles.mention(dense::phase::cast);
      ++compute_sets;
    }
    advice = [product = m_op.product, options = m_op.options, taken = estimate.temp_bytes,
              count = tiles.size](const Machine& on) {
      return memory_advice(product, options, taken, on, count);
    };
  }

  void lower(std::span<MemberTensors> tensors, Builder& builder) const override {
    MemberTensors& own = tensors.front();
    const std::vector<Tensor> operands =
        m_op.stored == m_op.product.input ? own.inputs : widened(own.inputs, builder);
    const std::size_t streamed = m_choice.swapped ? 1 : 0;
    own.results = {
        {members.front().results.front(), m_op.product.output,
         dense::lower(m_plan, operands[streamed].variables, operands[1 - streamed].variables,
                      builder.tensor_label(own.name), builder)}};
  }

 private:
  std::vector<Tensor> widened(std::span<const Tensor> operands, Builder& builder) const {
    const LabelId label = builder.temporary_label("widened input");
    std::vector<Tensor> wide;
    std::vector<Launch> launches;
    for (const Tensor& narrow : operands) {
      wide.push_back(builder.add_tensor(narrow.layout, m_op.product.input, label));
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

OpKind matmul_kind() {
  return {.name = "matmul",
          .keys = {"transpose_a", "transpose_b", "partials", "memory_proportion", "partition",
                   "plan_rank"},
          .input_count = {2, 2},
          .chooses_layouts = true,
          .read = read_matmul,
          .plan = make_plan<MatmulPlan>};
}

}  // namespace tilesim
