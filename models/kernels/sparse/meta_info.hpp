#pragma once

#include <span>
#include <vector>

#include "models/kernels/sparse/grid_split.hpp"

namespace tilesim::kernels {

/// A bucket's meta-info is 16-bit words: subgroups, and then a zero. A subgroup has entries of one
/// cell of the matrix, whose values follow those of the subgroup before. It is
///   a header:      the cell's number + 1, rows - 1, entries (2 words), its own length (2 words),
///                  gradient workers; and for single elements, workers and batch grains
///   worker tables: for single elements, each worker's first row, rows - 1, first grain and grains,
///                  and a spare word; then, for the weight gradient, a spare word if of single
///                  elements, and each worker's first entry and entries (2 words each)
///   rows:          the row, its entries - 1, and each entry's column times `column_step`. In the
///                  transposed form each entry also gives its value's place in the subgroup.
using MetaWord = std::uint16_t;
using MetaWords = std::vector<MetaWord>;
inline constexpr Count largest_meta_word = 65'535;

/// The base of a *long word*, which is a number in two words with the low one first.
inline constexpr Count meta_word_range = largest_meta_word + 1;

/// Appends a word for each number. Throws an InternalError if one needs more than 16 bits.
void put_words(MetaWords& words, std::initializer_list<Count> numbers);
void put_long_word(MetaWords& words, Count number);

struct MetaFormat {
  bool blocks = false;
  bool gradient_tables = false;
  bool transposed = false;
  Count workers = 0;
  Count column_step = 1;
  Count batch_grains = 1;

  /// The words of a subgroup's header and worker tables, if every worker is used.
  Count fixed_words() const;
  Count words_per_entry() const { return transposed ? 2 : 1; }
  Count most_words(Count rows, Count entries) const {
    return fixed_words() + 2 * rows + words_per_entry() * entries;
  }
};

/// One stored element or block, by its place in its cell and its value's place in its subgroup.
struct MetaEntry {
  Count row = 0;
  Count column = 0;
  Count value = 0;

  auto operator<=>(const MetaEntry&) const = default;
};

/// Encodes a subgroup at the end of `words`. The entries must be sorted by row.
void append_subgroup(MetaWords& words, const MetaFormat& format, Count cell,
                     std::span<const MetaEntry> entries);

/// A subgroup, as it is read from a bucket.
class Subgroup {
 public:
  struct Row {
    Count index = 0;
    Interval entries;  ///< Positions among the subgroup's entries.
    const MetaWord* words = nullptr;
  };

  /// The first subgroup of a bucket.
  Subgroup(std::span<const MetaWord> words, const MetaFormat& format)
      : m_words(words), m_format(&format) {}

  bool exists() const { return m_words.front() != 0; }
  Subgroup next() const;

  Count cell() const { return m_words.front() - 1; }
  Count entries() const;
  /// The position of its first entry among the bucket's values.
  Count first_value() const { return m_first_value; }

  std::vector<Row> rows() const;
  MetaEntry entry(const Row& row, Count position) const;
  /// Each worker's rows and batch grains.
  GridParts shares() const;
  /// Each worker's entries in the weight gradient, given in `columns`.
  GridParts gradient_shares() const;

 private:
  Count long_word(Count position) const;
  Count share_count() const;
  Count gradient_table_start() const;

  std::span<const MetaWord> m_words;
  const MetaFormat* m_format;
  Count m_first_value = 0;
};

}  // namespace tilesim::kernels
