#include "models/compiler/planners/conv/search.hpp"

#include <algorithm>
#include <queue>
#include <ranges>
#include <tuple>

#include "models/compiler/planners/conv/expansion.hpp"
#include "models/compiler/planners/conv/kernel_price.hpp"
#include "models/compiler/planners/search_helpers.hpp"

namespace tilesim::compiler::conv {
namespace {

/// The most rounds to try. Each has its own code on the tiles, so more would seldom save memory.
constexpr Count most_windowed_rounds = 16;

/// The matrix kernels to try: those of a product, and narrower ones if they pad the outputs less.
/// A narrower kernel takes as long for each position, but has fewer weights to load and fewer
/// partials to clear.
std::vector<kernels::ProductKernel> matrix_kernels_for(const Layer& layer,
                                                       const TileParameters& tile) {
  std::vector<kernels::ProductKernel> kernels = dense::kernels_for(
      {.input = layer.type, .partials = layer.partials, .options = layer.options}, tile);
  std::erase_if(kernels, [](const kernels::ProductKernel& kernel) {
    return kernel.unit != kernels::ProductUnit::Matrix;
  });
  constexpr Count least_grain = lanes_of(ElementType::Half);
  for (kernels::ProductKernel narrow = kernels.back(); narrow.column_grain > least_grain;) {
    narrow.column_grain = round_up(narrow.column_grain / 2, least_grain);
    if (round_up(layer.outputs, narrow.column_grain) <
        round_up(layer.outputs, kernels.back().column_grain)) {
      kernels.push_back(narrow);
    }
  }
  return kernels;
}

/// The forms in which a kernel may run a layer. The plain one comes first.
std::vector<Form> forms_for(const Layer& layer, const kernels::WindowKernel& kernel) {
  constexpr Count most_inputs_to_merge = 2;
  std::vector<Form> forms{{}};
  if (!kernel.is_matrix()) {
    return forms;
  }
  const Count merged = kernel.input_grain / layer.inputs;
  if (layer.inputs <= most_inputs_to_merge && merged > 1 && layer.groups % merged == 0) {
    forms.push_back({.merged_groups = merged});
  }
  // A window with taps along only one axis is left out. Expanding that axis gives a dense product,
  // which the product form runs more quickly.
  if (layer.slides[0].taps > 1 && layer.slides[1].taps > 1 && layer.spread() == 1) {
    for (const std::size_t axis : {0, 1}) {
      if (has_few_copies(along_one_axis(layer, axis))) {
        forms.push_back({.expanded_axis = axis});
      }
    }
  }
  return forms;
}

/// A branch-and-bound search for the best few choices.
class Search {
 public:
  Search(const Layer& layer, double memory_proportion, const dense::Prices& products,
         const Machine& machine, Count tiles, Count wanted)
      : m_layer(layer),
        m_products(products),
        m_tiles(tiles),
        m_bound(bytes_allowed(memory_proportion, machine.tile.memory)),
        m_wanted(wanted) {
    for (const kernels::WindowKernel& kernel : kernels_for(layer, machine.tile)) {
      for (const Form& form : forms_for(layer, kernel)) {
        search({.kernel = kernel, .form = form});
      }
    }
  }

  Bytes bound() const { return m_bound; }
  Count found() const { return std::ssize(m_best); }
  std::vector<Choice> results() && { return best_first(std::move(m_best)); }

 private:
  /// The axes in the order in which they are split. The channels come first, since they decide most
  /// of a kernel's overhead.
  static constexpr std::array axes{&Split::groups, &Split::inputs, &Split::outputs,
                                   &Split::batch,  &Split::rows,   &Split::columns};
  static constexpr std::size_t channel_axes = 3;

  struct Candidate {
    /// The sort key: bytes over the bound, cycles, bytes, and the order of discovery.
    std::tuple<Bytes, Cycles, Bytes, Count> key;
    Choice choice;

    bool operator<(const Candidate& other) const { return key < other.key; }
  };

  bool is_full() const { return found() >= m_wanted; }
  Bytes worst_excess() const { return std::get<0>(m_best.top().key); }
  /// Whether a choice that takes `cycles` can no longer be among the best, however little memory it
  /// needs.
  bool is_beaten(Cycles cycles) const {
    return is_full() && worst_excess() == Bytes(0) && cycles > std::get<1>(m_best.top().key);
  }

  void search(const Choice& choice) {
    m_round = round_of(m_layer, choice);
    m_grains = grains_of(m_round, choice.kernel);
    for (std::size_t i = 0; i < axes.size(); ++i) {
      m_splits.at(i) = useful_splits(m_grains.*axes.at(i), m_tiles);
    }
    split_from(0, choice, m_grains, m_tiles);
  }

  /// Tries every split of the axes from `axis` on. `own` is the largest brick so far. The widest
  /// splits come first, since they prune the rest.
  void split_from(std::size_t axis, Choice choice, Split own, Count tiles_left) {
    if (axis >= channel_axes) {
      const Count positions =
          ceil_div(own.batch * own.rows * own.columns, axis < axes.size() ? tiles_left : 1);
      if (is_beaten(least_kernel_price(m_round, choice.kernel, own, positions, m_products))) {
        return;
      }
    }
    if (axis == axes.size()) {
      search_rounds(choice);
      return;
    }
    const std::vector<Count>& splits = m_splits.at(axis);
    for (auto split = std::ranges::upper_bound(splits, tiles_left); split != splits.begin();) {
      const Count parts = *--split;
      choice.parts.*axes.at(axis) = parts;
      own.*axes.at(axis) = ceil_div(m_grains.*axes.at(axis), parts);
      split_from(axis + 1, choice, own, tiles_left / parts);
    }
  }

  /// Considers a choice, and then the same choice in rounds. Rounds only add cycles, so they are
  /// tried only to save memory. Each round uses all the tiles.
  void search_rounds(const Choice& choice) {
    if (consider(choice) || !choice.kernel.is_matrix() || choice.form.merged_groups > 1) {
      return;
    }
    const auto try_rounds = [&](Count Choice::* serial, Count channels, Count grain, Count parts) {
      Choice in_rounds = choice;
      const Count most = std::min(most_windowed_rounds, channels / (grain * parts));
      for (Count rounds = 2; rounds <= most; ++rounds) {
        in_rounds.*serial = rounds;
        if (channels % (rounds * grain) == 0 && consider(in_rounds)) {
          return;
        }
      }
    };
    const kernels::WindowKernel& kernel = choice.kernel;
    try_rounds(&Choice::serial_inputs, m_round.inputs, kernel.input_grain, choice.parts.inputs);
    try_rounds(&Choice::serial_outputs, m_round.outputs, kernel.output_grain, choice.parts.outputs);
  }

  /// Keeps a choice if it is among the best. Returns whether more rounds would be useless, because
  /// the choice fits or is too slow already.
  bool consider(const Choice& choice) {
    const Price price(m_layer, choice, m_products, m_tiles);
    if (is_beaten(price.least_cycles())) {
      return true;
    }
    const Bytes bytes = price.temp_bytes();
    const Bytes excess = std::max(bytes - m_bound, Bytes(0));
    if (is_full() && excess > worst_excess()) {
      return false;
    }
    m_best.push({{excess, price.cycles_without_pads(), bytes, m_considered++}, choice});
    if (found() > m_wanted) {
      m_best.pop();
    }
    return excess == Bytes(0);
  }

  const Layer& m_layer;
  const dense::Prices& m_products;
  Count m_tiles;
  Bytes m_bound;
  Count m_wanted;
  Count m_considered = 0;

  // The fields below describe the kernel and the form being searched.
  Layer m_round;
  Split m_grains;
  std::array<std::vector<Count>, axes.size()> m_splits;

  std::priority_queue<Candidate> m_best;
};

}  // namespace

std::vector<kernels::WindowKernel> kernels_for(const Layer& layer, const TileParameters& tile) {
  const Count lanes = lanes_of(layer.type);
  std::vector<kernels::WindowKernel> kernels;
  if (layer.inputs == 1 && layer.type != ElementType::Fp8) {
    kernels.push_back(
        {kernels::ProductKernel::of(kernels::ProductUnit::Vector, layer.type, layer.type, tile),
         lanes});
  }
  if (!layer.has_weights()) {
    return kernels;
  }
  const kernels::Slide& across = layer.slides[1];
  if (layer.inputs == 1 && layer.type == ElementType::Half && across.stride <= 2 &&
      across.dilation == 1 && across.spread == 1) {
    using enum kernels::ChannelwiseLoop;
    kernels.push_back(kernels.front());
    kernels.back().loop = layer.partials == ElementType::Half ? Sliding : SlidingInFloats;
  }
  for (const kernels::ProductKernel& matrix : matrix_kernels_for(layer, tile)) {
    // With input dilation, rows of the window cannot share a block of weights: they would meet the
    // zeros between the image's rows.
    const Count least_grain = layer.slides[0].spread > 1 ? matrix.k_grain : lanes;
    for (Count grain = matrix.k_grain; grain >= least_grain; grain /= 2) {
      kernels.push_back({matrix, 1, grain, matrix.column_grain});
    }
  }
  return kernels;
}

std::vector<Choice> best_choices(const Layer& layer, double memory_proportion,
                                 const dense::Prices& products, const Machine& machine, Count tiles,
                                 Count count) {
  // Pricing the pads is slow, so only the best few choices are ranked again with them.
  constexpr Count finalists = 16;
  Search search(layer, memory_proportion, products, machine, tiles, std::max(count, finalists));
  const Bytes bound = search.bound();
  std::vector<Choice> choices = std::move(search).results();
  std::vector<std::pair<std::pair<Bytes, Cycles>, Choice>> ranked;
  for (const Choice& choice : choices | std::views::take(finalists)) {
    const Price price(layer, choice, products, tiles);
    ranked.push_back({{std::max(price.temp_bytes(), bound), price.cycles()}, choice});
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  std::ranges::copy(ranked | std::views::values, choices.begin());
  choices.resize(static_cast<std::size_t>(std::min(count, std::ssize(choices))));
  return choices;
}

}  // namespace tilesim::compiler::conv
