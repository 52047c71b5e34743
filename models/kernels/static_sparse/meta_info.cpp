#include "models/kernels/static_sparse/meta_info.hpp"

#include <numeric>

#include "models/core/errors.hpp"

namespace tilesim::kernels {
namespace {

/// Divides the rows into runs. Each run ends once it has a worker's even share of the entries.
std::vector<Interval> runs_of_rows(std::span<const Count> row_sizes, Count workers) {
  const Count even = ceil_div(std::reduce(row_sizes.begin(), row_sizes.end()), workers);
  std::vector<Interval> runs;
  Count taken = even;
  for (Count row = 0; row < std::ssize(row_sizes); ++row) {
    if (taken >= even) {
      runs.push_back({row, row});
      taken = 0;
    }
    taken += row_sizes[row];
    ++runs.back().end;
  }
  return runs;
}

Count column_step(const StaticMetaFormat& format) {
  const Count bytes = format.batch * size_of(format.kernel.data);
  return format.kernel.block == 1 ? bytes : bytes / vector_word_bytes;
}

Count take_word(std::span<const MetaWord>& words) {
  ensure(!words.empty(), "meta-info ends too soon");
  const Count number = words.front();
  words = words.subspan(1);
  return number;
}

Count take_long_word(std::span<const MetaWord>& words) {
  const Count low = take_word(words);
  return low + take_word(words) * meta_word_range;
}

Interval take_interval(std::span<const MetaWord>& words,
                       Count (&take)(std::span<const MetaWord>&)) {
  const Count first = take(words);
  return {first, first + take(words)};
}

}  // namespace

std::vector<WorkerShare> worker_shares(const StaticKernel& kernel, std::span<const Count> row_sizes,
                                       Count batch, Count workers) {
  const Count rows = std::ssize(row_sizes);
  std::vector<WorkerShare> shares;
  if (kernel.block > 1) {
    const Count each = ceil_div(batch, workers);
    for (Count first = 0; first < batch; first += each) {
      shares.push_back({{0, rows}, {first, std::min(first + each, batch)}});
    }
    return shares;
  }
  constexpr Count least_halved_batch = 8;
  const bool halves_batch = 2 * rows <= workers && batch % least_halved_batch == 0;
  const Count each = halves_batch ? batch / 2 : batch;
  for (const Interval run : runs_of_rows(row_sizes, workers)) {
    for (Count first = 0; first < batch; first += each) {
      shares.push_back({run, {first, first + each}});
    }
  }
  return shares;
}

Count StaticMetaFormat::words(Count rows, Count entries) const {
  constexpr Count words_per_element_worker = 6;
  return kernel.block == 1 ? words_per_element_worker * workers + rows + entries
                           : 1 + 2 * workers + 2 * rows + entries;
}

bool StaticMetaFormat::addresses(Count columns) const {
  return batch <= largest_meta_word && columns * column_step(*this) <= largest_meta_word;
}

MetaWords StaticMetaFormat::encode(const StaticMetaInfo& info) const {
  const bool has_blocks = kernel.block > 1;
  MetaWords stored;
  if (has_blocks) {
    put_words(stored, {std::ssize(info.shares)});
  }
  for (Count worker = 0; worker < workers; ++worker) {
    const WorkerShare share =
        worker < std::ssize(info.shares) ? info.shares[worker] : WorkerShare{};
    if (!has_blocks) {
      put_long_word(stored, share.rows.begin);
      put_long_word(stored, share.rows.size());
    }
    put_words(stored, {share.batch.begin, share.batch.size()});
  }
  auto column = info.columns.begin();
  for (const Count size : info.row_sizes) {
    if (has_blocks) {
      put_long_word(stored, size);
    } else {
      put_words(stored, {size});
    }
    for (Count entry = 0; entry < size; ++entry) {
      put_words(stored, {*column++ * column_step(*this)});
    }
  }
  return stored;
}

StaticMetaInfo StaticMetaFormat::decode(std::span<const MetaWord> stored) const {
  const bool has_blocks = kernel.block > 1;
  const Count busy = has_blocks ? take_word(stored) : workers;
  StaticMetaInfo info;
  for (Count worker = 0; worker < workers; ++worker) {
    const Interval rows = has_blocks ? Interval{} : take_interval(stored, take_long_word);
    const Interval elements = take_interval(stored, take_word);
    if (worker < busy && !elements.empty()) {
      info.shares.push_back({rows, elements});
    }
  }
  while (!stored.empty()) {
    info.row_sizes.push_back(has_blocks ? take_long_word(stored) : take_word(stored));
    for (Count entry = 0; entry < info.row_sizes.back(); ++entry) {
      info.columns.push_back(take_word(stored) / column_step(*this));
    }
  }
  if (has_blocks) {
    for (WorkerShare& share : info.shares) {
      share.rows = {0, std::ssize(info.row_sizes)};
    }
  }
  return info;
}

}  // namespace tilesim::kernels
