#include "models/kernels/copy.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "models/core/stretches.hpp"
#include "models/kernels/copy_figures.hpp"
#include "models/kernels/spread.hpp"

namespace tilesim::kernels {
namespace {

constexpr std::size_t usual_most_workers = 8;
constexpr Count copy_state_bytes = 4;
constexpr Count descriptor_bytes = 12;
constexpr Count loop_descriptor_bytes = 4;

/// A copy, as runs that are contiguous at both ends.
struct Runs {
  Count count;
  Count elements;
  Count unit_bytes;  ///< The widest access to which the start of every run is aligned.
};

/// The number of times in a row that a copy reads each element. Such an element is loaded once, and
/// stored as a run.
Count repeats_in(const Region& from) {
  const bool repeats = from.run == 1 && !from.loops.empty() && from.loops.back().stride == 0;
  return repeats ? from.loops.back().count : 1;
}

Runs runs_of(const Copy& copy, ElementType type) {
  const Count repeats = repeats_in(copy.from);
  const Count source_run = copy.from.run * repeats;
  const Count run = std::gcd(source_run, copy.to.run);
  const Count count = copy.from.elements() / run;
  for (const Count unit : {vector_word_bytes, word_bytes}) {
    if ((repeats > 1 || copy.from.starts_aligned(type, unit)) &&
        copy.to.starts_aligned(type, unit) &&
        (source_run == copy.to.run || fills(type, run, unit))) {
      return {count, run, unit};
    }
  }
  return {count, run, size_of(type)};
}

Count step_bundles(Count run_bytes) {
  if (run_bytes >= vector_word_bytes) {
    return copy_figures::next_run_bundles;
  }
  return run_bytes >= word_bytes ? copy_figures::next_word_run_bundles
                                 : copy_figures::next_subword_run_bundles;
}

/// What one worker does in all its shares of the copies.
struct WorkerLoad {
  Count bundles = 0;     ///< Of set-up, and of the slow paths.
  Count streamed = 0;    ///< The bytes that move in whole vectors.
  Count slow_bytes = 0;  ///< The rest. Their time is in `bundles`, but they take energy too.

  Block block() const {
    return {.overhead = bundles,
            .demand = {.loaded = streamed,
                       .stored = streamed,
                       .stores_beside_loads = true,
                       .untimed = {.loaded = slow_bytes, .stored = slow_bytes}},
            .enters_copy = true};
  }
  bool operator==(const WorkerLoad&) const = default;
};

void add_runs(WorkerLoad& load, const Runs& runs, ElementType type) {
  Count bytes = runs.elements * size_of(type);
  const auto take = [&](Count unit) {
    const Count units = unit <= runs.unit_bytes ? bytes / unit : 0;
    bytes -= units * unit;
    return units * runs.count;
  };
  load.streamed += take(vector_word_bytes) * vector_word_bytes;
  load.slow_bytes += bytes * runs.count;
  load.bundles += take(word_bytes) * copy_figures::word_bundles;
  if (bytes >= copy_figures::least_shifted_bytes) {
    // Only the ends of a long misaligned run go element by element.
    const Count shifted_words = bytes / word_bytes - 1;
    load.bundles += shifted_words * runs.count * copy_figures::shifted_word_bundles;
    bytes -= shifted_words * word_bytes;
  }
  load.bundles += take(size_of(type)) * copy_figures::subword_bundles;
  load.bundles += copy_figures::descriptor_bundles +
                  (runs.count - 1) * step_bundles(runs.elements * size_of(type));
}

/// A copy that transposes matrices of `rows` by `columns`: it reads by rows and writes by columns.
struct Transposition {
  Count matrices;
  Count rows;
  Count columns;
};

std::optional<Transposition> transposition_in(const Copy& copy) {
  const bool gathers = copy.from.run == 1;
  const Region& strided = gathers ? copy.from : copy.to;
  if (strided.run > 1 || strided.loops.empty()) {
    return std::nullopt;
  }
  const auto neighbours = std::ranges::find(strided.loops, 1, &Loop::stride);
  const Count across = neighbours != strided.loops.end() ? neighbours->count : 1;
  const Count along = strided.loops.back().count;
  const Count matrices = strided.elements() / (across * along);
  return gathers ? Transposition{matrices, along, across} : Transposition{matrices, across, along};
}

/// The bundles of a transposition. PopLibs's kernels work on strips with as many rows as a vector
/// has elements, and may read past the last column. Leftover rows cannot fill a vector, so they go
/// element by element.
Count transposition_bundles(const Transposition& shape, ElementType type) {
  constexpr Count matrix_bundles = 12;
  constexpr Count half_strip_bundles = 7;
  constexpr Count float_strip_bundles = 3;
  constexpr Count bundles_per_two_float_columns = 3;
  constexpr Count bundles_per_two_leftover_floats = 4;
  constexpr Count bundles_per_two_leftover_halves = 5;

  const bool in_words = size_of(type) == word_bytes;
  const Count lanes = elements_per_vector(type);
  const Count columns = round_up(shape.columns, lanes);
  const Count strip = in_words ? float_strip_bundles + bundles_per_two_float_columns * columns / 2
                               : half_strip_bundles + columns;
  const Count leftovers = shape.rows % lanes * shape.columns;
  const Count per_two_leftovers =
      in_words ? bundles_per_two_leftover_floats : bundles_per_two_leftover_halves;
  return shape.matrices *
         (matrix_bundles + shape.rows / lanes * strip + leftovers * per_two_leftovers / 2);
}

/// The bundles of a copy done as a transposition. Empty if it is not one, or is too small to gain.
std::optional<Count> bundles_as_transposition(const Copy& copy, ElementType type) {
  const std::optional<Transposition> shape = transposition_in(copy);
  const bool fills_vectors = repeats_in(copy.from) >= elements_per_vector(type);
  if (!shape || is_64_bit(type) || fills_vectors) {
    return std::nullopt;
  }
  const Count one_by_one =
      size_of(type) == word_bytes ? copy_figures::word_bundles : copy_figures::subword_bundles;
  const Count bundles = transposition_bundles(*shape, type);
  return bundles < copy.from.elements() * (one_by_one + step_bundles(size_of(type)))
             ? std::optional(bundles)
             : std::nullopt;
}

/// One worker's share of a copy. If there are many runs, each worker takes whole ones. Otherwise
/// each run is split into vectors.
Runs share_of(Runs runs, ElementType type, Count shares, Count share) {
  if (runs.count >= shares) {
    runs.count = even_share(runs.count, shares, share);
    return runs;
  }
  const Count per_vector = elements_per_vector(type);
  const Count tail = share == shares - 1 ? runs.elements % per_vector : 0;
  runs.elements = even_share(runs.elements / per_vector, shares, share) * per_vector + tail;
  return runs;
}

}  // namespace

Bytes CopyVertex::state_bytes() const {
  Count bytes = copy_state_bytes;
  for (const Copy& copy : m_copies) {
    bytes += descriptor_bytes +
             (std::ssize(copy.from.loops) + std::ssize(copy.to.loops)) * loop_descriptor_bytes;
  }
  return Bytes(bytes);
}

void CopyVertex::for_each_operand(const OperandVisitor& visit) const {
  for (const Copy& copy : m_copies) {
    visit(copy.from, Access::Read);
    visit(copy.to, Access::Write);
  }
}

Work CopyVertex::work(const WorkContext& context) const {
  SmallVector<WorkerLoad, usual_most_workers> loads(context.workers);
  Count next_worker = 0;
  for (const Copy& copy : m_copies) {
    const Runs runs = runs_of(copy, m_type);
    const Count bytes = bytes_of(m_type, copy.from.elements()).count();
    const Count shares =
        std::min(context.workers, ceil_div(bytes, copy_figures::least_share_bytes));
    const std::optional<Count> transposing = bundles_as_transposition(copy, m_type);
    for (Count share = 0; share < shares; ++share) {
      WorkerLoad& load = loads[next_worker];
      next_worker = next_worker + 1 < context.workers ? next_worker + 1 : 0;
      if (transposing) {
        load.bundles += copy_figures::descriptor_bundles + even_share(*transposing, shares, share);
        load.slow_bytes += even_share(bytes, shares, share);
      } else {
        add_runs(load, share_of(runs, m_type, shares, share), m_type);
      }
    }
  }
  std::vector<WorkerGroup> workers;
  workers.reserve(loads.size());
  for_each_stretch(std::span<WorkerLoad>(loads), std::identity{}, [&](std::span<WorkerLoad> alike) {
    WorkerGroup& group = workers.emplace_back();
    group.size = std::ssize(alike);
    group.blocks.push_back(alike.front().block());
  });
  return on_all_workers(std::move(workers));
}

bool CopyVertex::works_like(const Vertex& other) const {
  const auto is_alike = [&](const Region& a, const Region& b) {
    const bool is_aligned_alike = fills(m_type, a.offset - b.offset, vector_word_bytes);
    return a.run == b.run && is_aligned_alike && a.loops == b.loops;
  };
  const auto* twin = other.as<CopyVertex>();
  return twin != nullptr && twin->m_type == m_type &&
         std::ranges::equal(twin->m_copies, m_copies, [&](const Copy& a, const Copy& b) {
           return is_alike(a.from, b.from) && is_alike(a.to, b.to);
         });
}

void CopyVertex::run(TileMemory& memory, const WorkContext& /*context*/) const {
  std::vector<std::byte> data;
  for (const Copy& copy : m_copies) {
    data.clear();
    memory.read(copy.from, data);
    memory.write(copy.to, data);
  }
}

}  // namespace tilesim::kernels
