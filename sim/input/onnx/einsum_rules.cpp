// Einsum, as a series of transposes and products, from left to right.
#include <cctype>

#include "sim/input/onnx/rules.hpp"
#include "sim/input/onnx/terms.hpp"

namespace tilesim::input::onnx {
namespace {

/// An operand with a letter for each axis. The axes of an ellipsis have the character codes from 1
/// up, counted from the last.
struct LabelledTerm {
  Term term = nullptr;
  std::string labels;
};

bool has_label(std::string_view labels, char label) {
  return labels.find(label) != std::string_view::npos;
}

/// The `labels` that are among `others` if `is_among`, and otherwise those that are not.
std::string labels_where(std::string labels, std::string_view others, bool is_among) {
  std::erase_if(labels, [&](char label) { return has_label(others, label) != is_among; });
  return labels;
}

constexpr std::string_view ellipsis = "...";

std::string ellipsis_labels(Count axes) {
  std::string labels;
  for (Count code = axes; code > 0; --code) {
    labels += static_cast<char>(code);
  }
  return labels;
}

/// The labels of one operand, with any ellipsis replaced by a label for each of its axes.
std::string spelt_out(std::string text, Count ellipsis_axes) {
  const std::size_t start = text.find(ellipsis);
  if (start != std::string::npos) {
    text.erase(start, ellipsis.size());
  }
  require_valid(
      std::ranges::all_of(text, [](unsigned char letter) { return std::isalpha(letter) != 0; }),
      "its equation cannot be read");
  return start == std::string::npos ? text : text.insert(start, ellipsis_labels(ellipsis_axes));
}

class Einsum {
 public:
  explicit Einsum(const NodeContext& context) : m_context(context), m_writer(context.writer) {
    std::string equation = context.text("equation");
    std::erase(equation, ' ');
    const std::size_t arrow = equation.find("->");
    std::string rest = equation.substr(0, arrow) + ",";
    for (Term input : context.all_inputs()) {
      const std::size_t comma = rest.find(',');
      require_valid(comma != std::string::npos, "its equation has too few operands");
      add_operand(input, rest.substr(0, comma));
      rest.erase(0, comma + 1);
    }
    require_valid(rest.empty(), "its equation has too many operands");
    m_output = arrow == std::string::npos ? implicit_output()
                                          : spelt_out(equation.substr(arrow + 2), m_ellipsis_axes);
    for (const char label : m_output) {
      require_valid(m_sizes.contains(label) && std::ranges::count(m_output, label) == 1,
                    "its equation's output is not sound");
    }
  }

  Term result() const {
    LabelledTerm so_far = summed(simplified(m_operands.front()), needed_from(1));
    for (std::size_t i = 1; i < m_operands.size(); ++i) {
      const std::string needed = needed_from(i + 1);
      so_far = product(so_far, summed(simplified(m_operands[i]), needed + so_far.labels), needed);
    }
    return m_writer.reshape(in_order(so_far, labels_where(m_output, so_far.labels, true)),
                            sizes_of(m_output));
  }

 private:
  void add_operand(Term term, const std::string& text) {
    const Count unnamed =
        std::max<Count>(term->rank() + std::ssize(ellipsis) - std::ssize(text), 0);
    const std::string labels = spelt_out(text, unnamed);
    require_valid(std::ssize(labels) == term->rank(),
                  fmt::format("'{}' does not suit the shape {}", text, bracketed(term->shape())));
    m_ellipsis_axes = std::max(m_ellipsis_axes, has_label(text, '.') ? unnamed : 0);
    for (std::size_t axis = 0; axis < labels.size(); ++axis) {
      const Count own = term->shape()[axis];
      Count& size = m_sizes.try_emplace(labels[axis], own).first->second;
      require_valid(own == size || own == 1 || size == 1, "its operands' sizes do not agree");
      size = size == 1 ? own : size;
    }
    m_operands.push_back({term, labels});
  }

  /// The output of an equation without an arrow: the ellipsis, and then in alphabetical order each
  /// letter that occurs once.
  std::string implicit_output() const {
    std::string all;
    for (const LabelledTerm& operand : m_operands) {
      all += operand.labels;
    }
    std::string output = ellipsis_labels(m_ellipsis_axes);
    for (const auto& [label, size] : m_sizes) {
      if (!has_label(output, label) && std::ranges::count(all, label) == 1) {
        output += label;
      }
    }
    return output;
  }

  /// The labels that the output, or any operand from `first` on, still needs.
  std::string needed_from(std::size_t first) const {
    std::string needed = m_output;
    for (std::size_t i = first; i < m_operands.size(); ++i) {
      needed += m_operands[i].labels;
    }
    return needed;
  }

  Shape sizes_of(std::string_view labels) const {
    Shape shape;
    for (const char label : labels) {
      shape.push_back(m_sizes.at(label));
    }
    return shape;
  }

  /// An operand without its axes of size 1, which only broadcast. A repeated letter selects the
  /// diagonal.
  LabelledTerm simplified(const LabelledTerm& given) const {
    const Shape& shape = given.term->shape();
    const std::vector<Count> strides = row_major_strides(shape);
    std::string labels;
    std::map<char, Count> steps;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (const char label = given.labels[axis]; shape[axis] != 1) {
        labels.append(has_label(labels, label) ? 0 : 1, label);
        steps[label] += strides[axis];
      }
    }
    if (labels.size() == squeezed(shape).size()) {
      return {m_writer.reshape(given.term, sizes_of(labels)), labels};
    }
    Term positions = m_writer.filled({{}, ElementType::Int}, 0);
    for (Count axis = 0; axis < std::ssize(labels); ++axis) {
      Term line = progression(m_writer, m_sizes.at(labels[axis]), 0, steps.at(labels[axis]));
      positions = m_writer.op("add", {positions, along(m_writer, line, axis, std::ssize(labels))});
    }
    return {m_context.apply("Gather", {joined_from(m_writer, given.term, 0), positions}), labels};
  }

  static std::vector<Count> axes_of(const LabelledTerm& given, std::string_view labels) {
    std::vector<Count> axes;
    for (const char label : labels) {
      axes.push_back(static_cast<Count>(given.labels.find(label)));
    }
    return axes;
  }

  Term in_order(const LabelledTerm& given, std::string_view labels) const {
    return permuted(m_writer, given.term, axes_of(given, labels));
  }

  /// An operand summed over the axes that are not `needed`.
  LabelledTerm summed(const LabelledTerm& given, std::string_view needed) const {
    const std::vector<Count> axes = axes_of(given, labels_where(given.labels, needed, false));
    return {axes.empty() ? given.term : reduced(m_writer, given.term, "add", axes, false),
            labels_where(given.labels, needed, true)};
  }

  /// One batch of matrices, with the labels of the batch, the rows and the columns.
  Term as_matrices(const LabelledTerm& given, const std::string& batch, const std::string& rows,
                   const std::string& columns) const {
    return m_writer.reshape(in_order(given, batch + rows + columns),
                            followed_by(sizes_of(batch), {element_count(sizes_of(rows)),
                                                          element_count(sizes_of(columns))}));
  }

  LabelledTerm product(const LabelledTerm& a, const LabelledTerm& b,
                       std::string_view needed) const {
    const std::string shared = labels_where(a.labels, b.labels, true);
    const std::string batch = labels_where(shared, needed, true);
    const std::string inner = labels_where(shared, needed, false);
    const std::string rows = labels_where(a.labels, shared, false);
    const std::string columns = labels_where(b.labels, shared, false);
    const Terms operands{as_matrices(a, batch, rows, inner), as_matrices(b, batch, inner, columns)};
    const std::string labels = batch + rows + columns;
    return summed({m_writer.reshape(m_context.apply(inner.empty() ? "Mul" : "MatMul", operands),
                                    sizes_of(labels)),
                   labels},
                  needed);
  }

  const NodeContext& m_context;
  Writer& m_writer;
  std::vector<LabelledTerm> m_operands;
  std::string m_output;
  std::map<char, Count> m_sizes;
  Count m_ellipsis_axes = 0;
};

Terms einsum(const NodeContext& context) {
  return {Einsum(context).result()};
}

}  // namespace

Rules einsum_rules() {
  return {{"Einsum", einsum}};
}

}  // namespace tilesim::input::onnx
