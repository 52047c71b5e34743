#include "sim/input/ops/sparse_weights.hpp"

#include <cmath>

#include <fmt/core.h>

#include "models/compiler/planners/sparse/layer.hpp"
#include "models/core/limits.hpp"
#include "sim/input/ops/keys.hpp"

namespace tilesim::input {
namespace {

/// The layer's `groups`. Their matrices are stacked by rows, so they must divide the rows.
Count read_groups(const Field& op, const Shape& shape) {
  const std::optional<Field> field = op.find("groups");
  const Count groups = field ? field->integer(1) : 1;
  if (shape[0] % groups != 0) {
    field->refuse(
        fmt::format("{} cannot share the {} of weights of shape {} equally",
                    counted(groups, "group"), counted(shape[0], "output"), bracketed(shape)),
        "give the weights as [out, in / groups], where groups divides out");
  }
  return groups;
}

/// The size of a block as the user gives it, and the size that the kernels work in.
std::pair<Count, Count> read_block(const Field& op, const Shape& shape, ElementType type) {
  const std::optional<Field> field = op.find("block");
  const Count edge = field ? field->integer(1) : 1;
  const std::optional<Count> working =
      compiler::sparse::working_block(edge, type, read_flag(op, "static"));
  if (!working) {
    field->refuse(fmt::format("there is no kernel for blocks of {}", edge),
                  "use 1 or a multiple of 4");
  }
  if (shape[0] % edge != 0 || shape[1] % edge != 0) {
    field->refuse(
        fmt::format("weights of shape {} are not whole blocks of {}", bracketed(shape), edge),
        "use a block that divides both sizes");
  }
  if (const Count outputs = shape[0] / read_groups(op, shape); outputs % edge != 0) {
    field->refuse(fmt::format("a group has {}, which is not whole blocks of {}",
                              counted(outputs, "output"), edge),
                  "use a block that divides both sizes of a group");
  }
  return {edge, *working};
}

void check_entries(const Field& field, double elements) {
  if (elements > static_cast<double>(limits::sparse_elements)) {
    field.refuse(fmt::format("the pattern is past the limit of {}",
                             counted(limits::sparse_elements, "stored element")),
                 "make it smaller or sparser");
  }
}

compiler::SparseWeights weights_from_file(const Field& op, const Field& weights, ElementType type,
                                          const MatrixReader& read_matrix) {
  for (const char* key : {"density", "keep", "seed", "skew"}) {
    if (const std::optional<Field> other = weights.find(key)) {
      other->refuse("it has no meaning beside 'file'", "leave one of the two out");
    }
  }
  const Field file = weights.require("file", {});
  const SparseMatrix matrix = read_matrix(weights);
  const Shape shape{matrix.rows, matrix.columns};
  if (const std::optional<Field> stated = weights.find("shape");
      stated && read_sizes(*stated) != shape) {
    stated->refuse(fmt::format("it is {}, but '{}' has shape {}", bracketed(read_sizes(*stated)),
                               file.text(), bracketed(shape)),
                   "leave the shape out, or make them agree");
  }
  for (const auto [row, column, value] : matrix.entries) {
    if (!holds(type, value)) {
      file.refuse(
          fmt::format(
              "'{}' holds {} at row {} and column {}, counting from 1, which dtype {} cannot",
              file.text(), value, row + 1, column + 1, name_of(type)),
          "give the layer float input");
    }
  }
  const auto [edge, working] = read_block(op, shape, type);
  compiler::sparse::Pattern pattern = compiler::sparse::pattern_of(matrix, edge);
  pattern.groups = read_groups(op, shape);
  check_entries(file, static_cast<double>(pattern.elements()));
  pattern = subdivided(std::move(pattern), working);
  const double density =
      static_cast<double>(pattern.elements()) / static_cast<double>(element_count(shape));
  const auto values = std::make_shared<std::vector<float>>(values_of(matrix, pattern));
  return {std::move(pattern), [values](Count element) { return (*values)[element]; }, density};
}

compiler::sparse::Pattern structured_weights(const Field& op, const Field& weights,
                                             const Shape& shape, RandomKey key) {
  const Field keep = weights.require("keep", {});
  const std::vector<Field> items = keep.items();
  if (items.size() != 2 || weights.find("density") || weights.find("skew") || op.find("block")) {
    keep.refuse("it is a whole pattern, of N in each M inputs",
                "write it as in [2, 4], without density, skew or block");
  }
  const Count group = items[1].integer(1, limits::sparse_side);
  if (element_count(shape) > limits::sparse_elements) {
    keep.refuse(fmt::format("with its zeros, the matrix is past the limit of {}",
                            counted(limits::sparse_elements, "element")),
                "give a density in its place, or make the layer smaller");
  }
  return compiler::sparse::structured_pattern(shape[0], shape[1], items[0].integer(0, group), group,
                                              key);
}

compiler::SparseWeights random_weights(const Field& op, const Field& weights, ElementType type,
                                       Count run_seed) {
  const Field field = weights.require("shape", "give it as in shape: [out, in], or give a file");
  const Shape shape = read_sizes(field, limits::sparse_side);
  if (shape.size() != 2) {
    field.refuse(fmt::format("{} is no matrix", bracketed(shape)),
                 op.find("groups") ? "give it as [out, in / groups]" : "give it as [out, in]");
  }
  const std::optional<Field> seed = weights.find("seed");
  const RandomKey key(seed ? seed->integer(0) : run_seed);
  const auto elements = static_cast<double>(element_count(shape));
  const Count groups = read_groups(op, shape);
  compiler::SparseWeights drawn;
  if (weights.find("keep")) {
    drawn.pattern = structured_weights(op, weights, shape, key);
    drawn.pattern.groups = groups;
    drawn.density = static_cast<double>(drawn.pattern.elements()) / elements;
  } else {
    drawn.density =
        weights.require("density", "give the share of non-zeros, as in density: 0.1").number(0, 1);
    const std::optional<Field> skew = weights.find("skew");
    const auto [edge, working] = read_block(op, shape, type);
    check_entries(field, elements * drawn.density);
    compiler::sparse::RandomPattern wanted{shape[0] / groups / edge, shape[1] / edge, edge};
    wanted.groups = groups;
    wanted.entries =
        std::llround(static_cast<double>(wanted.rows * wanted.columns) * drawn.density);
    wanted.skew = skew ? skew->number(0, HUGE_VAL) : 0;
    drawn.pattern = subdivided(random_pattern(wanted, key), working);
  }
  const double reach =
      initial_weight_bound(std::max(1.0, drawn.density * static_cast<double>(shape[1])));
  drawn.value = [reach, of_values = key.with("values")](Count element) {
    return static_cast<float>((2 * of_values.with(element).fraction() - 1) * reach);
  };
  return drawn;
}

/// Whether two maps have the same under a key. A map's entries may come in any order.
bool agree_on(std::string_view key, const Setting& a, const Setting& b) {
  const Setting* first = a.find(key);
  const Setting* second = b.find(key);
  if (first == nullptr || second == nullptr) {
    return first == second;
  }
  if (first->kind == Setting::Kind::Map && second->kind == Setting::Kind::Map) {
    return first->children.size() == second->children.size() &&
           std::ranges::all_of(first->children, [&](const Setting& entry) {
             return agree_on(entry.key, *first, *second);
           });
  }
  // One relative path means other files in other folders.
  return first->text == second->text &&
         std::ranges::equal(first->children, second->children, {}, &Setting::text,
                            &Setting::text) &&
         (key != "file" || *first->origin.file == *second->origin.file);
}

}  // namespace

std::shared_ptr<const compiler::SparseWeights> SparseWeightsReader::read(const Field& op,
                                                                         ElementType type,
                                                                         Count run_seed) {
  const Field weights =
      op.require("weights", "give them as in weights: {shape: [out, in], density: 0.1}");
  if (weights.find("constant")) {
    weights.allow_only({"file", "constant", "params", "inputs", "train", "transposed"});
  } else {
    weights.allow_only({"shape", "density", "keep", "seed", "skew", "file"});
  }
  for (const Known& known : m_known) {
    const auto agrees = [&](const char* key) { return agree_on(key, *known.op, op.setting()); };
    if (known.type == type &&
        std::ranges::all_of(std::array{"weights", "groups", "block", "static"}, agrees)) {
      return known.weights;
    }
  }
  auto fresh = std::make_shared<const compiler::SparseWeights>(
      weights.find("file") ? weights_from_file(op, weights, type, m_read_matrix)
                           : random_weights(op, weights, type, run_seed));
  m_known.push_back({&op.setting(), type, fresh});
  return fresh;
}

}  // namespace tilesim::input
