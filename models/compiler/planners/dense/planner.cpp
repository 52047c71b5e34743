#include "models/compiler/planners/planner.hpp"

#include "models/compiler/ops/matmul.hpp"
#include "models/compiler/planners/dense/plan.hpp"
#include "models/compiler/planners/dense/report.hpp"
#include "models/kernels/elementwise.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace {

/// The product with the types in which this machine's kernels run it.
dense::Product product_of(const Matmul& matmul, const Machine& machine) {
  using enum ElementType;
  const MatmulShapes& shapes = matmul.shapes();
  const std::optional<ElementType> partials = matmul.attributes().partials;
  dense::Product product{shapes.groups(), shapes.m(), shapes.k(), shapes.n()};
  product.output = matmul.output_type();
  // The matrix unit takes fp8 only with half partials.
  const bool in_fp8 = matmul.input_type() == Fp8 && partials != Float && product.output == Half &&
                      machine.tile.amp_macs.at(index(MatrixMode::Fp8ToHalf)) > 0;
  product.input = in_fp8 ? Fp8 : matmul.arithmetic_type();
  product.partials = in_fp8 || (partials == Half && product.output == Half) ? Half : Float;
  return product;
}

class MatmulPlan final : public OpPlan {
 public:
  MatmulPlan(const Matmul& op, const dense::Product& product, const dense::Choice& choice,
             const PlanTarget& target)
      : m_op(op),
        m_choice(choice),
        m_plan(dense::plan(product, choice, target.machine, target.tiles, target.options.outline)) {
    const bool swapped = m_choice.swapped;
    const MatmulShapes& shapes = op.shapes();
    const auto wanted = [](Layout layout) {
      return InputRequirement{.layout = share(std::move(layout)), .priced = true, .padded = true};
    };
    // Lowering needs only the operands' slices, so their layouts can be moved out.
    Layout a = std::move((swapped ? m_plan.held : m_plan.streamed).layout);
    Layout b = std::move((swapped ? m_plan.streamed : m_plan.held).layout);
    Layout result = std::move(m_plan.result);
    if (swapped) {
      result = transposed(std::move(result), std::array<Count, 3>{0, 2, 1});
    }
    members.push_back(
        {{wanted(shapes.layout_of_a(std::move(a))), wanted(shapes.layout_of_b(std::move(b)))},
         {share(shapes.layout_of_result(std::move(result)))},
         facts_of(m_plan.product, m_choice)});
    estimate = dense::Prices(product, target.machine).estimate(m_choice);
    compute_sets = m_plan.compute_sets();
    if (m_op.input_type() != m_plan.product.input) {
      estimate.cycles.mention(dense::phase::cast);
      ++compute_sets;
    }
    notes = notes_of(product, op.input_type());
    has_pinned_partition = op.attributes().search.partition.has_value();
    can_shrink = op.plan_rank() == 0;
  }

  void lower(std::span<OpTensors> tensors, Builder& builder) const override {
    OpTensors& own = tensors.front();
    const std::vector<Tensor> operands =
        m_op.input_type() == m_plan.product.input ? own.inputs : widened(own.inputs, builder);
    const std::size_t streamed = m_choice.swapped ? 1 : 0;
    own.results = {
        {members.front().results.front(), m_plan.product.output,
         dense::lower(m_plan, operands[streamed].variables, operands[1 - streamed].variables,
                      builder.tensor_storage(own.name), builder)}};
  }

 private:
  std::vector<Tensor> widened(std::span<const Tensor> operands, Builder& builder) const {
    const StorageId storage = builder.temporary_storage("widened input");
    std::vector<Tensor> wide;
    std::vector<Launch> launches;
    for (const Tensor& narrow : operands) {
      wide.push_back(builder.add_tensor(narrow.layout, m_plan.product.input, storage));
      for (std::size_t i = 0; i < narrow.variables.size(); ++i) {
        const auto [tile, elements] = narrow.layout->buffers[i];
        const kernels::ExpressionTask cast{{narrow.variables[i], 0, elements},
                                           {wide.back().variables[i], 0, elements},
                                           narrow.type,
                                           wide.back().type};
        launches.push_back({tile, kernels::make_vertex(cast)});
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

PlanCandidates plan_matmul(PlanRequests requests, const PlanTarget& target) {
  const auto& op = dynamic_cast<const Matmul&>(*requests.front().operation);
  const dense::Product product = product_of(op, target.machine);
  const dense::Prices prices(product, target.machine);
  PlanCandidates candidates;
  for (const dense::Choice& choice :
       dense::best_choices(product, within_limit(op.attributes().search, target), target.machine,
                           target.tiles.size, candidates_to_keep(op))) {
    const auto make_plan = [&op, product, choice, target] {
      return std::make_shared<MatmulPlan>(op, product, choice, target);
    };
    candidates.push_back({prices.estimate(choice), make_plan});
  }
  return candidates;
}

}  // namespace tilesim::compiler
