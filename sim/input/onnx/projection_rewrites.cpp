// Attention's queries, keys and values are three products of one input, each with a bias. One
// product with all their weights side by side fetches that input only once.
#include <algorithm>

#include "models/compiler/ops/matmul.hpp"
#include "sim/input/onnx/rewriter.hpp"

namespace tilesim::input::onnx {
namespace {

constexpr std::size_t projections_of_attention = 3;

/// The term behind any casts, reshapes and transposes. `dtype` changes which of those exist, and
/// must not change which weights are merged.
Term behind_casts_and_views(Term term) {
  while (term->kind == "cast" || term->kind == "reshape" || term->kind == "transpose") {
    term = term->inputs.front();
  }
  return term;
}

/// A product with a constant matrix, plus a constant bias.
struct Projection {
  Term sum = nullptr;
  Term product = nullptr;
  Term bias = nullptr;

  Term input() const { return product->inputs[0]; }
  Term weights() const { return product->inputs[1]; }
  const compiler::MatmulAttributes& attributes() const {
    return operation_of<compiler::Matmul>(product)->attributes();
  }
  Count output_axis() const { return attributes().transpose_b ? 0 : 1; }
  Count width() const { return weights()->shape()[output_axis()]; }
  Count depth() const { return weights()->shape()[1 - output_axis()]; }
};

std::optional<Projection> projection_in(Term op) {
  const auto is_stored = [](const Value* term, Count rank) {
    return term->constant && term->rank() == rank && is_floating(term->type.element) &&
           term->model_type != ElementType::Fp8;
  };
  for (std::size_t i = 0; op->kind == "add" && i < op->inputs.size(); ++i) {
    const Projection found{op, behind_casts_and_views(op->inputs[i]), op->inputs[1 - i]};
    if (found.product->kind == "matmul" && is_stored(found.weights(), 2) &&
        is_stored(found.bias, 1) && found.bias->type.elements() == found.width()) {
      return found;
    }
  }
  return std::nullopt;
}

class ProjectionMerger {
 public:
  explicit ProjectionMerger(const Terms& terms) {
    // Constants are looked up in a translation without sparse layers, which would merge other
    // products than this one.
    if (std::ranges::count(terms, "sparse_fc", &Value::kind) > 0) {
      return;
    }
    for (Term term : terms) {
      if (const std::optional<Projection> projection = projection_in(term)) {
        m_families[behind_casts_and_views(projection->input())].members.push_back(*projection);
      }
    }
    for (auto& [input, family] : m_families) {
      for (const Projection& member : family.members) {
        m_input_of[member.sum] = input;
      }
    }
  }

  std::optional<Replacement> operator()(const RewriteContext& context, Term op) {
    if (!m_input_of.contains(op)) {
      return std::nullopt;
    }
    Family& family = m_families.at(m_input_of.at(op));
    if (op == family.members.front().sum) {
      family.merged = merged(context, family.members);
    }
    if (family.merged == nullptr) {
      return std::nullopt;
    }
    const Projection& own = *std::ranges::find(family.members, op, &Projection::sum);
    const Count start = family.columns_taken;
    family.columns_taken += op->shape().back();
    return Replacement{{own.product},
                       "slice",
                       {family.merged},
                       {{"axis", -1}, {"start", start}, {"stop", family.columns_taken}}};
  }

 private:
  /// The projections of one value, in their order.
  struct Family {
    std::vector<Projection> members;
    Term merged = nullptr;
    Count columns_taken = 0;
  };

  /// One product and bias for all the members, or null if they cannot be merged.
  static Term merged(const RewriteContext& context, const std::vector<Projection>& members) {
    const Projection& first = members.front();
    const auto can_be_joined = [&](const Projection& own) {
      return own.output_axis() == first.output_axis() && own.depth() == first.depth();
    };
    if (members.size() != projections_of_attention ||
        !std::ranges::all_of(members, can_be_joined)) {
      return nullptr;
    }
    Terms all_weights;
    Terms biases;
    for (const Projection& own : members) {
      all_weights.push_back(own.weights());
      biases.push_back(own.bias);
    }
    Writer& writer = context.writer;
    Term weights = writer.op("concat", all_weights, {{"axis", first.output_axis()}});
    Term bias = writer.op("concat", biases, {{"axis", 0}});
    const auto runs_alike = [&](const Projection& own) {
      return own.input() == first.input() && own.attributes() == first.attributes() &&
             own.weights()->type.element == weights->type.element &&
             own.bias->type.element == bias->type.element && context.uses.at(own.product) == 1 &&
             std::ranges::count(own.sum->inputs, own.product) == 1 &&
             own.sum->shape() == own.product->shape();
    };
    if (!std::ranges::all_of(members, runs_alike)) {
      return nullptr;
    }
    return writer.op("add",
                     {writer.op("matmul", {first.input(), weights}, first.product->keys), bias});
  }

  std::map<Term, Family> m_families;  ///< The projections of each input.
  std::map<Term, Term> m_input_of;    ///< The input of each projection, by its last op.
};

}  // namespace

std::function<RewriteRule> projection_merger(const Terms& terms) {
  return ProjectionMerger(terms);
}

}  // namespace tilesim::input::onnx
