#include "sim/input/onnx/rewriter.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include <fmt/core.h>

#include "models/compiler/ops/normalise.hpp"

namespace tilesim::input::onnx {
namespace {

struct NamedRule {
  std::string_view name;  ///< Part of the names of the values that it adds.
  RewriteRule* apply = nullptr;
};

/// The rules, in the order in which they run. Redundant ops are removed first, since they would
/// hide patterns. Divisions are rewritten after the patterns that contain them.
constexpr auto rewrite_rules = std::to_array<NamedRule>({{"casts", join_casts},
                                                         {"transposes", join_transposes},
                                                         {"reshapes", join_reshapes},
                                                         {"negation", drop_negation},
                                                         {"pads", absorb_pads},
                                                         {"norm", find_norm},
                                                         {"affine", absorb_scale_or_bias},
                                                         {"gelu", find_gelu},
                                                         {"silu", find_silu},
                                                         {"inverse", multiply_by_inverse},
                                                         {"mask", add_mask},
                                                         {"scaled", scale_queries},
                                                         {"keys", scale_queries_for_keys}});

bool is_identity_reshape(const Value* term) {
  return term->kind == "reshape" && term->type == term->inputs.front()->type;
}

/// Applies one rule to each op, after those that the op reads.
class RewriteSweep {
 public:
  RewriteSweep(Writer& writer, const Terms& outputs)
      : m_context{writer}, m_terms(writer.needed_by(outputs)) {
    std::ranges::for_each(outputs, [&](Term output) { add_use(output); });
    for (const Value* term : std::views::reverse(m_terms)) {
      const bool decides = !is_floating(term->type.element) || m_context.needs_exact.contains(term);
      if (decides) {
        m_context.needs_exact.insert(term->inputs.begin(), term->inputs.end());
      }
      const auto* softmax = operation_of<compiler::Softmax>(term);
      if (softmax != nullptr && m_context.uses.at(term->inputs.front()) == 1) {
        m_context.softmax_axes.emplace(term->inputs.front(), softmax->attributes().axis);
      }
    }
  }

  void run(std::string_view name, const std::function<RewriteRule>& rule) {
    for (Term term : m_terms) {
      if (term->kind.empty()) {
        continue;
      }
      bypass_identity_reshapes(term);
      m_context.writer.name_after(fmt::format("{}/{}", term->name, name));
      const std::optional<Replacement> replacement = rule(m_context, term);
      if (replacement && is_only_read_within(replacement->absorbed, term)) {
        replace(term, *replacement);
      }
    }
  }

 private:
  /// Use counts are recursive: a value's first use also counts as a use of its inputs.
  void add_use(Term term) { change_uses(term, 1); }
  void drop_use(Term term) { change_uses(term, -1); }

  void change_uses(Term first, Count change) {
    for (Terms open{first}; !open.empty();) {
      Term term = open.back();
      open.pop_back();
      Count& uses = m_context.uses[term];
      const bool was_needed = uses > 0;
      uses += change;
      if (was_needed != (uses > 0)) {
        open.insert(open.end(), term->inputs.begin(), term->inputs.end());
      }
    }
  }

  /// Bypasses inputs that are identity reshapes, which is how a rule marks an op that does nothing.
  /// Such a reshape survives only as an output.
  void bypass_identity_reshapes(Term term) {
    for (Term& input : term->inputs) {
      if (is_identity_reshape(input)) {
        add_use(input->inputs.front());
        drop_use(std::exchange(input, input->inputs.front()));
      }
    }
  }

  /// Whether `ops` are read only by each other and by `last`.
  bool is_only_read_within(const Terms& ops, Term last) const {
    std::set<Term> readers(ops.begin(), ops.end());
    readers.insert(last);
    std::map<Term, Count> inside;
    for (const Value* reader : readers) {
      std::ranges::for_each(reader->inputs, [&](Term input) { ++inside[input]; });
    }
    return std::ranges::all_of(ops, [&](Term op) { return inside[op] == m_context.uses.at(op); });
  }

  void replace(Term term, const Replacement& replacement) {
    const Value made =
        *m_context.writer.op_on_tiles(replacement.kind, replacement.inputs, replacement.keys);
    // The old ops may have broadcast or widened as well.
    if (made.type != term->type) {
      return;
    }
    std::ranges::for_each(made.inputs, [&](Term input) { add_use(input); });
    std::ranges::for_each(term->inputs, [&](Term input) { drop_use(input); });
    term->kind = made.kind;
    term->inputs = made.inputs;
    term->keys = made.keys;
    term->operation = made.operation;
  }

  RewriteContext m_context;
  Terms m_terms;
};

}  // namespace

void rewrite(Writer& writer, const Terms& outputs) {
  for (const NamedRule& rule : rewrite_rules) {
    RewriteSweep(writer, outputs).run(rule.name, rule.apply);
  }
  RewriteSweep(writer, outputs).run("qkv", projection_merger(writer.needed_by(outputs)));
}

std::optional<double> number_in(const Value* term) {
  return term->constant && is_floating(term->type.element) ? term->constant->fill : std::nullopt;
}

}  // namespace tilesim::input::onnx
