// Convolutions and pools.
#include "models/compiler/ops/keys.hpp"
#include "models/compiler/ops/table.hpp"
#include "models/compiler/ops/window_keys.hpp"
#include "models/compiler/ops/window_reference.hpp"
#include "models/compiler/planners/conv/plan.hpp"
#include "models/compiler/planners/pointwise/plan.hpp"
#include "models/tensor/views.hpp"

namespace tilesim {
namespace {

class Window final : public Operation {
 public:
  Window(const conv::Layer& given_layer, conv::Options given_options, std::size_t input_count)
      : layer(given_layer), options(given_options), m_input_count(input_count) {}

  std::vector<TensorType> result_types() const override { return {result_of(layer)}; }

  bool reads_whole(std::size_t input) const override { return input > 0; }

  Count flops() const override {
    return element_count(
        {result_of(layer).elements(), layer.inputs, layer.taps(), layer.has_weights() ? 2 : 1});
  }

  std::optional<Slicing> slicing(std::size_t input, Count axis) const override {
    Slicing slicing{std::vector<std::optional<Count>>(m_input_count), 0};
    slicing.input_axes.front() = 0;
    return input == 0 && axis == 0 ? std::optional(slicing) : std::nullopt;
  }

  std::optional<Count> fan_in(std::size_t input) const override {
    return input == 1 ? std::optional(layer.inputs * layer.taps()) : std::nullopt;
  }

  Reference evaluate(Arrays inputs) const override { return window_reference(layer, inputs); }

  conv::Layer layer;
  conv::Options options;

 private:
  std::size_t m_input_count;
};

template <WindowFunction function>
std::unique_ptr<Operation> read_window(const Field& op, const OpContext& context) {
  conv::Options options{.rank = read_plan_rank(op)};
  options.memory_proportion = read_memory_proportion(op, options.memory_proportion);
  auto window = std::make_unique<Window>(read_window_layer(op, context, function), options,
                                         context.inputs.size());
  window->flops();  // Refuses a size past 64 bits before anything is planned.
  return window;
}

PlanFacts facts_of(const conv::Choice& choice) {
  const auto& [kernel, parts] = choice;
  return {{"kernel", std::string(kernel.is_matrix() ? "matrix" : "channelwise")},
          {"partials", std::string(name_of(kernel.product.partials))},
          {"grains", std::vector{kernel.group_grain, kernel.input_grain, kernel.output_grain}},
          {"partition", std::vector{parts.batch, parts.groups, parts.inputs, parts.outputs,
                                    parts.rows, parts.columns}},
          {"tiles", choice.tiles()}};
}

class WindowPlan final : public UnitPlan {
 public:
  WindowPlan(std::span<const Member> unit, const Machine& machine, TileSet tiles)
      : m_op(dynamic_cast<const Window&>(*unit.front().operation)),
        m_plan(conv::plan(m_op.layer, conv::choose(m_op.layer, m_op.options, machine, tiles.size),
                          machine, tiles)) {
    const conv::Layer& layer = m_op.layer;
    const conv::Choice& choice = m_plan.tiling.choice();
    MemberPlan& terms = members.emplace_back(MemberPlan{{}, {m_plan.result}, facts_of(choice)});
    terms.inputs.push_back({.layout = m_plan.halos,
                            .padded = true,
                            .at_rest = [this] { return m_plan.image_at_rest(); },
                            .phase = conv::phase::halo});
    if (layer.has_weights()) {
      terms.inputs.push_back({.layout = m_plan.weights, .priced = true, .padded = true});
    }
    estimate = conv::Price(layer, choice, conv::product_model(layer, machine)).estimate();
    compute_sets = m_plan.compute_sets();
    if (unit.front().inputs.size() > 2) {
      plan_bias(machine, tiles);
    }
  }

  void lower(std::span<MemberTensors> tensors, Builder& builder) const override {
    MemberTensors& own = tensors.front();
    const StorageId storage = builder.tensor_storage(own.name);
    const Tensor& weights = own.inputs[m_op.layer.has_weights() ? 1 : 0];
    own.results = {
        conv::lower(m_plan, own.inputs[0].variables, weights.variables, storage, builder)};
    if (m_bias) {
      const Tensor bias{m_bias->inputs[1], m_op.layer.type, own.inputs[2].variables};
      own.results = {pointwise::lower(*m_bias, std::array{own.results.front(), bias}, m_bias_phases,
                                      storage, builder)};
    }
  }

 private:
  void plan_bias(const Machine& machine, TileSet tiles) {
    const TensorType result = result_of(m_op.layer);
    const Count channels = result.shape[1];
    const SharedLayout bias = share(linear_layout({{channels}, result.element}, tiles));
    const TensorType by_channel{{channels, 1, 1}, result.element};
    m_bias = pointwise::plan(
        {PointwiseFunction::Add,
         result,
         {{result, m_plan.result, true}, {by_channel, share(reshaped(*bias, by_channel.shape))}}},
        tiles);
    add_estimate(estimate, *m_bias, m_bias_phases, machine);
    ++compute_sets;
    members.front().inputs.push_back({bias});
    members.front().results = {m_bias->output};
  }

  const Window& m_op;
  conv::Plan m_plan;
  pointwise::PhaseNames m_bias_phases{"bias", "bias"};
  std::optional<pointwise::Plan> m_bias;
};

template <WindowFunction function>
OpKind window_kind(std::string_view name, Words keys, Bounds input_count) {
  keys.insert(keys.end(),
              {"kernel", "strides", "pads", "dilations", "memory_proportion", "plan_rank"});
  return {.name = name,
          .keys = std::move(keys),
          .input_count = input_count,
          .chooses_layouts = true,
          .type_rule = function == WindowFunction::Mean ? TypeRule::Floating : TypeRule::Product,
          .read = read_window<function>,
          .plan = make_plan<WindowPlan>};
}

}  // namespace

std::vector<OpKind> window_kinds() {
  using enum WindowFunction;
  return {window_kind<Convolve>("conv", {"groups", "partials"}, {2, 3}),
          window_kind<Max>("max_pool", {"ceil_mode"}, {1, 1}),
          window_kind<Mean>("avg_pool", {"ceil_mode", "count_include_pad"}, {1, 1})};
}

}  // namespace tilesim
