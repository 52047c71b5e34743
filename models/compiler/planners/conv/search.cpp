#include "models/compiler/planners/conv/search.hpp"

#include <queue>

#include "models/compiler/planners/plan_rank.hpp"

namespace tilesim::compiler::conv {
namespace {

class Search {
 public:
  Search(const Layer& layer, const Options& options, const dense::Prices& products,
         const Machine& machine, Count tiles, Count wanted)
      : m_layer(layer),
        m_products(products),
        m_bound(static_cast<Count>(options.memory_proportion *
                                   static_cast<double>(machine.tile.memory.count()))),
        m_wanted(wanted) {
    for (const kernels::WindowKernel& kernel : kernels_for(layer, machine.tile)) {
      const Split grains = grains_of(layer, kernel);
      for (std::size_t i = 0; i < axes.size(); ++i) {
        m_splits.at(i) = useful_splits(grains.*axes.at(i), tiles);
      }
      split_from(0, {kernel}, tiles);
    }
  }

  Count found() const { return std::ssize(m_best); }
  /// The best comes first.
  std::vector<Choice> results() && {
    std::vector<Choice> choices;
    for (; !m_best.empty(); m_best.pop()) {
      choices.push_back(m_best.top().choice);
    }
    std::ranges::reverse(choices);
    return choices;
  }

 private:
  static constexpr std::array axes{&Split::batch,   &Split::groups, &Split::inputs,
                                   &Split::outputs, &Split::rows,   &Split::columns};

  struct Candidate {
    /// The sort key: bytes over the bound, cycles, bytes, and the order of discovery.
    std::tuple<Bytes, Cycles, Bytes, Count> key;
    Choice choice;

    bool operator<(const Candidate& other) const { return key < other.key; }
  };

  void split_from(std::size_t axis, Choice choice, Count tiles_left) {
    if (axis == axes.size()) {
      consider(choice);
      return;
    }
    for (const Count parts : m_splits.at(axis)) {
      if (parts > tiles_left) {
        break;
      }
      choice.parts.*axes.at(axis) = parts;
      split_from(axis + 1, choice, tiles_left / parts);
    }
  }

  void consider(const Choice& choice) {
    const Price price(m_layer, choice, m_products);
    const Bytes excess = std::max(price.temp_bytes() - m_bound, Bytes(0));
    const Candidate candidate{{excess, price.cycles(), price.temp_bytes(), m_turn++}, choice};
    if (found() < m_wanted || candidate < m_best.top()) {
      m_best.push(candidate);
    }
    if (found() > m_wanted) {
      m_best.pop();
    }
  }

  const Layer& m_layer;
  const dense::Prices& m_products;
  Bytes m_bound;
  Count m_wanted;
  Count m_turn = 0;
  std::array<std::vector<Count>, axes.size()> m_splits;  ///< For the kernel being searched.
  std::priority_queue<Candidate> m_best;
};

}  // namespace

std::vector<kernels::WindowKernel> kernels_for(const Layer& layer, const TileParameters& tile) {
  const Count lanes = lanes_of(layer.type);
  std::vector<kernels::WindowKernel> kernels;
  if (layer.inputs == 1) {
    kernels.push_back(
        {kernels::ProductKernel::of(kernels::ProductUnit::Vector, layer.type, layer.type, tile),
         lanes});
  }
  if (!layer.has_weights()) {
    return kernels;
  }
  const kernels::Slide& across = layer.slides[1];
  if (layer.inputs == 1 && layer.type == ElementType::Half && across.stride <= 2 &&
      across.dilation == 1) {
    using enum kernels::ChannelwiseLoop;
    kernels.push_back(kernels.front());
    kernels.back().loop = layer.partials == ElementType::Half ? Sliding : SlidingInFloats;
  }
  const dense::Product types{
      .input = layer.type, .partials = layer.partials, .options = layer.options};
  for (const kernels::ProductKernel& matrix : dense::kernels_for(types, tile)) {
    for (Count grain = matrix.k_grain;
         matrix.unit == kernels::ProductUnit::Matrix && grain >= lanes; grain /= 2) {
      kernels.push_back({matrix, 1, grain, matrix.column_grain});
    }
  }
  return kernels;
}

std::vector<Choice> best_choices(const Layer& layer, const Options& options,
                                 const dense::Prices& products, const Machine& machine, Count tiles,
                                 Count count) {
  return Search(layer, options, products, machine, tiles, count).results();
}

Choice choose(const Layer& layer, const Options& options, const Machine& machine, Count tiles) {
  const std::vector<Choice> choices =
      best_choices(layer, options, product_model(layer, machine), machine, tiles, options.rank + 1);
  if (std::ssize(choices) <= options.rank) {
    refuse_plan_rank(options.rank, std::ssize(choices));
  }
  return choices.back();
}

}  // namespace tilesim::compiler::conv
