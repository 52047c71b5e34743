#include "models/compiler/planners/normalise/composite.hpp"

#include <numeric>

#include "models/compiler/planners/reduction/columns.hpp"
#include "models/compiler/planners/reduction/cost.hpp"
#include "models/core/random.hpp"
#include "models/tensor/views.hpp"

namespace tilesim::compiler {
namespace {

/// The floats that a reduction's strided vertex takes at once.
constexpr Count statistics_grain = 4;

/// The axis along which to pad a reduction's outputs to whole grains, if any. Leftover outputs
/// would need a slow general vertex. Only a long axis is padded, so that little work is added.
std::optional<std::size_t> axis_to_pad(const Shape& shape) {
  constexpr Count least_size = 4 * statistics_grain;
  const auto longest = std::ranges::max_element(shape);
  if (shape.empty() || element_count(shape) % statistics_grain == 0 || *longest < least_size) {
    return std::nullopt;
  }
  return longest - shape.begin();
}

/// The layout of the result of a reduction over the batch. Null for any other reduction, whose
/// planner chooses.
///
/// The result lies on a few tiles that each receive from hundreds of others, which takes much
/// exchange code. The first tile therefore depends on the sizes, so that a network's norms do not
/// all use the same tiles.
SharedLayout layout_of_batch_sums(const reduction::Contract& contract, const Layout& input,
                                  const std::string& phase, TileSet tiles) {
  if (contract.input.shape.size() < 2 || contract.dims.empty() || contract.dims.front() != 0 ||
      contract.input.elements() == 0) {
    return nullptr;
  }
  const std::vector<Interval> parts =
      reduction::linear_output_parts(contract.columns(), contract.output_type(), tiles);
  const Count used = std::ssize(parts);
  const Count first = RandomKey(contract.rows())
                          .with(contract.columns())
                          .with(phase)
                          .with(index(contract.function))
                          .below(tiles.size - used + 1);
  const TileSet own{tiles.at(first), used};
  return share(dealt(reduction::column_order(input, contract), parts, own));
}

}  // namespace

CompositePlan::CompositePlan(const PlanRequest& member, const PlanTarget& target, CostModel model)
    : m_machine(target.machine), m_tiles(target.tiles), m_given(member.inputs) {
  // The op makes about six passes, which each take two or three worker cycles for a vector.
  constexpr Count cycles_per_vector = 14;
  const TensorTypes& inputs = member.operation->input_types();
  cost_model = model;
  members.emplace_back();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const SharedLayout& given = member.inputs[i];
    SharedLayout layout =
        i == 0 ? pointwise::spread_if_quicker(given, inputs[i].element, cycles_per_vector, target)
               : given;
    const bool is_spread = layout != given;
    if (!layout) {
      layout = share(i == 0 ? row_aligned_layout(inputs[i], m_tiles)
                            : linear_layout_at_end(inputs[i], m_tiles));
    }
    add_term({inputs[i], layout, member.is_last_use[i] || is_spread});
    members.front().inputs.push_back(
        {.layout = layout, .overwritten = is_spread, .priced = is_spread});
  }
}

CompositePlan::Term CompositePlan::input_in_layout_of_first(std::size_t input) {
  const SharedLayout& first = m_terms.front().layout;
  const SharedLayout& given = m_given[input];
  const SharedLayout dense = without_padding(first);
  if (!are_equal(given, first) && !are_equal(given, dense)) {
    const bool is_copied = given != nullptr;
    m_terms[input].layout = dense;
    m_terms[input].is_last_use = m_terms[input].is_last_use || is_copied;
    members.front().inputs[input] = {.layout = dense, .overwritten = is_copied, .priced = true};
  }
  return static_cast<Term>(input);
}

void CompositePlan::move_first_to_layout_of(std::size_t input) {
  const SharedLayout dense = without_padding(m_given[input]);
  m_terms.front().layout = dense;
  m_terms.front().is_last_use = true;
  members.front().inputs.front() = {.layout = dense, .overwritten = true, .priced = true};
}

CompositePlan::Term CompositePlan::input_to_change(std::size_t input) {
  m_terms[input].is_last_use = true;
  members.front().inputs[input].overwritten = true;
  members.front().inputs[input].priced = true;
  return static_cast<Term>(input);
}

CompositePlan::Term CompositePlan::add_term(pointwise::Input tensor, std::optional<Term> owner) {
  const Term term = id_at<Term>(std::ssize(m_terms));
  m_terms.push_back(std::move(tensor));
  m_owners.push_back(owner ? m_owners[index(*owner)] : term);
  return term;
}

CompositePlan::Term CompositePlan::add(Step step, pointwise::Input result,
                                       std::optional<Term> owner) {
  step.results = {add_term(std::move(result), owner)};
  return m_steps.emplace_back(std::move(step)).results.back();
}

CompositePlan::Term CompositePlan::view(Term term, Layout layout) {
  const TensorType type{layout.shape, type_of(term).element};
  return add({{term}, {}, {}}, {type, share(std::move(layout))}, term);
}

CompositePlan::Term CompositePlan::preserved(Term term) {
  return add({{term}, {}, {}}, {type_of(term), layout_of(term)}, term);
}

CompositePlan::Term CompositePlan::reshape(Term term, const Shape& shape) {
  return view(term, reshaped(*layout_of(term), shape));
}

CompositePlan::Term CompositePlan::reduce(const std::string& phase, Term term,
                                          reduction::Contract contract) {
  return reduce_together(phase, {{term, std::move(contract)}}).front();
}

CompositePlan::Term CompositePlan::with_repeats(Term term, const Shape& kept_shape) {
  const std::optional<std::size_t> axis = axis_to_pad(kept_shape);
  if (!axis) {
    return term;
  }
  const Count size = kept_shape[*axis];
  std::vector<Count> indices(round_up(size, statistics_grain), size - 1);
  std::iota(indices.begin(), indices.begin() + size, 0);
  return view(term, picked(*layout_of(term), *axis, indices));
}

CompositePlan::Term CompositePlan::without_repeats(Term result, const Shape& kept_shape) {
  const std::optional<std::size_t> axis = axis_to_pad(kept_shape);
  return axis ? view(result, sliced(*layout_of(result), *axis, {0, kept_shape[*axis]})) : result;
}

std::vector<CompositePlan::Term> CompositePlan::reduce_together(const std::string& phase,
                                                                std::vector<Reduction> reductions) {
  Step step{{}, phase, {}};
  std::vector<Shape> shapes;
  std::vector<reduction::Request> requests;
  for (auto& [term, contract] : reductions) {
    contract.input = type_of(term);
    shapes.push_back(contract.kept_shape());
    term = with_repeats(term, shapes.back());
    contract.input = type_of(term);
    step.operands.push_back(term);
    const SharedLayout& input = layout_of(term);
    requests.push_back({contract, input, layout_of_batch_sums(contract, *input, phase, m_tiles)});
  }
  reduction::Plan plan = in_one_phase(reduction::plan(requests, m_machine, m_tiles), phase);
  const Estimate price = reduction::estimate(plan, m_machine, cost_model);
  estimate.cycles.add(price.cycles);
  estimate.temp_bytes = std::max(estimate.temp_bytes, price.temp_bytes);
  compute_sets += plan.compute_sets();
  for (std::size_t i = 0; i < requests.size(); ++i) {
    const TensorType type{requests[i].contract.kept_shape(), requests[i].contract.output_type()};
    const SharedLayout layout = share(reshaped(*plan.outcomes[i].output.layout, type.shape));
    step.results.push_back(add_term({type, layout, true}));
  }
  step.plan = std::move(plan);
  std::vector<Term> results = m_steps.emplace_back(std::move(step)).results;
  for (std::size_t i = 0; i < results.size(); ++i) {
    results[i] = without_repeats(results[i], shapes[i]);
  }
  return results;
}

CompositePlan::Term CompositePlan::map(const std::string& phase,
                                       kernels::PointwiseFunction function, Term a,
                                       std::optional<Term> b, double constant,
                                       std::optional<ElementType> type) {
  // Some functions read their first constant and some their second, so both are set.
  pointwise::Request request{function, type_of(a), {m_terms[index(a)]}, {constant, constant}};
  request.output.element = type.value_or(request.output.element);
  std::vector operands{a};
  if (b) {
    operands.push_back(*b);
    request.inputs.push_back(m_terms[index(*b)]);
    request.inputs.back().is_last_use = false;
  }
  pointwise::Plan plan = pointwise::plan(request, m_tiles);
  add_estimate(estimate, plan, {phase, phase}, m_machine, cost_model);
  ++compute_sets;
  const SharedLayout layout = plan.output;
  const std::optional<Term> owner = plan.overwritten ? std::optional(a) : std::nullopt;
  return add({std::move(operands), phase, std::move(plan)}, {request.output, layout, true}, owner);
}

labels::Plan CompositePlan::plan_at_labels(const std::string& phase, kernels::AtLabel action,
                                           Term scores, Term labels) {
  labels::Plan plan = labels::plan(action, layout_of(scores));
  add_estimate(estimate, plan, type_of(labels).element, phase, m_machine);
  ++compute_sets;
  return plan;
}

CompositePlan::Term CompositePlan::pick_at_labels(const std::string& phase, Term scores,
                                                  Term labels) {
  labels::Plan plan = plan_at_labels(phase, kernels::AtLabel::Pick, scores, labels);
  const pointwise::Input picks{{plan.picks->shape, ElementType::Float}, plan.picks, true};
  const Term by_piece = add({{scores, labels}, phase, std::move(plan)}, picks, std::nullopt);
  return picks.type.shape.back() == 1 ? by_piece : reduce(phase, by_piece, {.dims = {1}});
}

CompositePlan::Term CompositePlan::subtract_one_at_labels(const std::string& phase, Term scores,
                                                          Term labels) {
  labels::Plan plan = plan_at_labels(phase, kernels::AtLabel::SubtractOne, scores, labels);
  return add({{scores, labels}, phase, std::move(plan)}, m_terms[index(scores)], scores);
}

void CompositePlan::count_as_temporary(Term term) {
  if (!is_input(m_owners[index(term)])) {
    const pointwise::Input& tensor = m_terms[index(term)];
    estimate.temp_bytes += bytes_of(tensor.type.element, most_on_a_tile(*tensor.layout));
  }
}

void CompositePlan::set_results(std::vector<Term> results) {
  m_results = std::move(results);
  for (const Term result : m_results) {
    members.front().results.push_back(layout_of(result));
  }
  if (const Term owner = m_owners[index(m_results.front())]; is_input(owner)) {
    members.front().in_place_of = index(owner);
  }
}

Cycles CompositePlan::price_of_reducing(reduction::Contract contract, ElementType as_type) const {
  contract.input = {m_terms.front().type.shape, as_type};
  const std::array requests{reduction::Request{contract, m_terms.front().layout}};
  return reduction::corrected_cycles(reduction::plan(requests, m_machine, m_tiles), m_machine)
      .total();
}

Cycles CompositePlan::price_of_cast() const {
  const TensorType wide{m_terms.front().type.shape, ElementType::Float};
  Estimate price;
  add_estimate(
      price, pointwise::plan({kernels::PointwiseFunction::Cast, wide, {m_terms.front()}}, m_tiles),
      {}, m_machine);
  return price.cycles.total();
}

}  // namespace tilesim::compiler
