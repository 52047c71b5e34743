#include "models/kernels/sparse/meta_info.hpp"

#include "models/core/errors.hpp"
#include "models/core/stretches.hpp"

namespace tilesim::kernels {
namespace {

// The positions of a header's fields.
constexpr Count rows_word = 1;
constexpr Count entries_word = 2;
constexpr Count length_word = 4;
constexpr Count gradient_workers_word = 6;
constexpr Count workers_word = 7;

constexpr Count share_words = 5;
constexpr Count gradient_share_words = 4;

Count header_words(const MetaFormat& format) {
  return format.blocks ? workers_word : workers_word + 2;
}

Count gradient_table_words(const MetaFormat& format, Count workers) {
  return format.gradient_tables ? (format.blocks ? 0 : 1) + gradient_share_words * workers : 0;
}

/// Divides a subgroup among the workers. Up to two rows for each worker are split as a grid of rows
/// by batch grains. More are split into runs of rows with about equal entries, over the whole
/// batch.
GridParts share_rows(std::span<const Count> row_ends, const MetaFormat& format) {
  const Count rows = std::ssize(row_ends);
  if (rows <= 2 * format.workers) {
    return grid_split(rows, format.batch_grains, format.workers);
  }
  const Count quota = ceil_div(row_ends.back(), format.workers);
  GridParts parts;
  for (Count worker = 1, begin = 0; worker <= format.workers; ++worker) {
    const Count end = std::ranges::upper_bound(row_ends, worker * quota) - row_ends.begin();
    if (end > begin) {
      parts.push_back({{begin, end}, {0, format.batch_grains}});
    }
    begin = end;
  }
  return parts;
}

}  // namespace

void put_words(MetaWords& words, std::initializer_list<Count> numbers) {
  for (const Count number : numbers) {
    ensure(number >= 0 && number <= largest_meta_word, "a word of meta-info needs over 16 bits");
    words.push_back(static_cast<MetaWord>(number));
  }
}

void put_long_word(MetaWords& words, Count number) {
  put_words(words, {number % meta_word_range, number / meta_word_range});
}

Count MetaFormat::fixed_words() const {
  return header_words(*this) + (blocks ? 0 : share_words * workers) +
         gradient_table_words(*this, workers);
}

void append_subgroup(MetaWords& words, const MetaFormat& format, Count cell,
                     std::span<const MetaEntry> entries) {
  MetaWords body;
  std::vector<Count> row_ends;
  for_each_stretch(entries, &MetaEntry::row, [&](std::span<const MetaEntry> row) {
    row_ends.push_back(row.data() + row.size() - entries.data());
    put_words(body, {row.front().row, std::ssize(row) - 1});
    for (const MetaEntry& entry : row) {
      put_words(body, {entry.column * format.column_step});
      if (format.transposed) {
        put_words(body, {entry.value});
      }
    }
  });
  const GridParts shares = format.blocks ? GridParts{} : share_rows(row_ends, format);
  const GridParts gradient_shares =
      format.gradient_tables ? grid_split(1, std::ssize(entries), format.workers) : GridParts{};

  put_words(words, {cell + 1, std::ssize(row_ends) - 1});
  put_long_word(words, std::ssize(entries));
  put_long_word(words, header_words(format) + share_words * std::ssize(shares) +
                           gradient_table_words(format, std::ssize(gradient_shares)) +
                           std::ssize(body));
  put_words(words, {std::ssize(gradient_shares)});
  if (!format.blocks) {
    put_words(words, {std::ssize(shares), format.batch_grains});
  }
  for (const auto& [rows, grains] : shares) {
    put_words(words, {rows.begin, rows.size() - 1, grains.begin, grains.size(), 0});
  }
  words.resize(words.size() + gradient_table_words(format, 0));
  for (const GridPart& share : gradient_shares) {
    put_long_word(words, share.columns.begin);
    put_long_word(words, share.columns.size());
  }
  words.insert(words.end(), body.begin(), body.end());
}

Count Subgroup::long_word(Count position) const {
  return m_words[position] + meta_word_range * m_words[position + 1];
}

Count Subgroup::entries() const {
  return long_word(entries_word);
}

Count Subgroup::share_count() const {
  return m_format->blocks ? 0 : m_words[workers_word];
}

Count Subgroup::gradient_table_start() const {
  return header_words(*m_format) + share_words * share_count() + gradient_table_words(*m_format, 0);
}

Subgroup Subgroup::next() const {
  ensure(long_word(length_word) < std::ssize(m_words), "a subgroup runs past its bucket");
  Subgroup following(m_words.subspan(long_word(length_word)), *m_format);
  following.m_first_value = m_first_value + entries();
  return following;
}

std::vector<Subgroup::Row> Subgroup::rows() const {
  std::vector<Row> rows(m_words[rows_word] + 1);
  const MetaWord* next =
      &m_words[gradient_table_start() + gradient_share_words * m_words[gradient_workers_word]];
  Count begin = 0;
  for (Row& row : rows) {
    row = {next[0], {begin, begin + next[1] + 1}, next + 2};
    begin = row.entries.end;
    next = row.words + row.entries.size() * m_format->words_per_entry();
  }
  return rows;
}

MetaEntry Subgroup::entry(const Row& row, Count position) const {
  const MetaWord* words = row.words + (position - row.entries.begin) * m_format->words_per_entry();
  return {row.index, words[0] / m_format->column_step, m_format->transposed ? words[1] : position};
}

GridParts Subgroup::shares() const {
  GridParts parts;
  for (Count worker = 0; worker < share_count(); ++worker) {
    const MetaWord* table = &m_words[header_words(*m_format) + worker * share_words];
    parts.push_back({{table[0], table[0] + table[1] + 1}, {table[2], table[2] + table[3]}});
  }
  return parts;
}

GridParts Subgroup::gradient_shares() const {
  GridParts parts;
  for (Count worker = 0; worker < m_words[gradient_workers_word]; ++worker) {
    const Count table = gradient_table_start() + worker * gradient_share_words;
    parts.push_back({{0, 1}, {long_word(table), long_word(table) + long_word(table + 2)}});
  }
  return parts;
}

}  // namespace tilesim::kernels
