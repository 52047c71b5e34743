#include "sim/input/formats/sparse_files.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "models/core/stretches.hpp"
#include "sim/input/formats/npy.hpp"
#include "sim/input/formats/text_lines.hpp"

namespace tilesim::input {
namespace {

void add_entry(SparseMatrix& matrix, Count row, Count column, float value) {
  matrix.entries.push_back(
      {static_cast<std::int32_t>(row), static_cast<std::int32_t>(column), value});
}

/// Sorts the entries by row and column, and merges those at one position: by their sum if
/// `adds_repeats`, and otherwise by keeping the first.
SparseMatrix in_order(SparseMatrix matrix, bool adds_repeats) {
  const auto place = [](const SparseMatrix::Entry& entry) {
    return std::pair(entry.row, entry.column);
  };
  std::ranges::stable_sort(matrix.entries, {}, place);
  std::size_t kept = 0;
  for_each_stretch(std::span(matrix.entries), place, [&](std::span<SparseMatrix::Entry> repeats) {
    SparseMatrix::Entry entry = repeats.front();
    for (const SparseMatrix::Entry& repeat : repeats.subspan(1)) {
      entry.value += adds_repeats ? repeat.value : 0;
    }
    matrix.entries[kept++] = entry;
  });
  matrix.entries.resize(kept);
  return matrix;
}

SparseMatrix empty_matrix(const TextLines& lines, const Words& sizes) {
  return {lines.integer(sizes[0], "the number of rows", 1, limits::sparse_side),
          lines.integer(sizes[1], "the number of columns", 1, limits::sparse_side)};
}

class MatrixMarketReader {
 public:
  explicit MatrixMarketReader(TextLines lines) : m_lines(std::move(lines)) {}

  SparseMatrix run() && {
    const Words* sizes = next_data();
    if (sizes == nullptr || sizes->size() != (m_is_array ? 2U : 3U)) {
      m_lines.refuse(
          "the line of sizes is missing or wrong",
          m_is_array ? "write it as 'rows columns'" : "write it as 'rows columns entries'");
    }
    m_matrix = empty_matrix(m_lines, *sizes);
    if (m_mirror != 0 && m_matrix.rows != m_matrix.columns) {
      m_lines.refuse("a symmetric matrix must be square", "make the banner say 'general'");
    }
    if (m_is_array) {
      read_array();
    } else {
      read_coordinates(
          m_lines.integer(sizes->back(), "the number of entries", 0, limits::sparse_elements));
    }
    if (next_data() != nullptr) {
      m_lines.refuse("there are more entries than the line of sizes says", "make the two agree");
    }
    return in_order(std::move(m_matrix), m_has_values.value_or(false));
  }

 private:
  /// The words of the next line of data, or null at the end. It skips blank lines and comments, and
  /// reads the banner on the way.
  const Words* next_data() {
    while (m_lines.next()) {
      const Words& words = m_lines.words();
      if (!words.empty() && !words.front().starts_with('%')) {
        return &words;
      }
      if (m_matrix.rows == 0 && !words.empty() && lower(words.front()).ends_with("%matrixmarket")) {
        read_banner(words);
      }
    }
    return nullptr;
  }

  static std::string lower(std::string_view word) {
    return boost::algorithm::to_lower_copy(std::string(word));
  }

  void read_banner(const Words& words) {
    constexpr std::size_t banner_words = 5;
    const auto position_of = [&](std::size_t place, const Words& choices) {
      const std::string word = lower(words[place]);
      if (std::ranges::count(choices, word) == 0) {
        m_lines.refuse(
            fmt::format("the banner has '{}', which cannot be read as real weights", word),
            suggestion(word, choices));
      }
      return std::ranges::find(choices, word) - choices.begin();
    };
    if (words.size() < banner_words) {
      m_lines.refuse("the banner is cut short",
                     "write it as in %%MatrixMarket matrix coordinate real general");
    }
    position_of(1, {"matrix"});
    m_is_array = position_of(2, {"coordinate", "array"}) > 0;
    m_has_values = position_of(3, {"pattern", "real", "integer", "unsigned-integer", "double"}) > 0;
    m_mirror = std::array<float, 4>{0, 1, -1, 1}.at(
        position_of(4, {"general", "symmetric", "skew-symmetric", "hermitian"}));
  }

  const Words& next_entry(Count done, Count expected) {
    const Words* words = next_data();
    if (words == nullptr) {
      m_lines.refuse(fmt::format("the file ends after {} of its {} entries", with_commas(done),
                                 with_commas(expected)),
                     "fetch it again, or correct the line of sizes");
    }
    return *words;
  }

  void add(Count row, Count column, float value) {
    add_entry(m_matrix, row, column, value);
    if (m_mirror != 0 && row != column) {
      add_entry(m_matrix, column, row, m_mirror * value);
    }
  }

  void read_coordinates(Count entries) {
    for (Count done = 0; done < entries; ++done) {
      const Words& words = next_entry(done, entries);
      // Without a banner, the first entry shows whether there are values.
      m_has_values = m_has_values.value_or(words.size() > 2);
      if (words.size() != (*m_has_values ? 3U : 2U)) {
        m_lines.refuse(
            fmt::format("this entry has {}", counted(std::ssize(words), "field")),
            *m_has_values ? "write it as 'row column value'" : "write it as 'row column'");
      }
      if (words[0] == "0" || words[1] == "0") {
        m_lines.refuse("an index is 0, but Matrix Market counts from 1",
                       "add 1 to every row and column");
      }
      add(m_lines.integer(words[0], "the row", 1, m_matrix.rows) - 1,
          m_lines.integer(words[1], "the column", 1, m_matrix.columns) - 1,
          *m_has_values ? m_lines.number(words[2]) : 1);
    }
  }

  /// Reads the dense format, which goes column by column. A symmetric matrix gives its lower
  /// triangle, and a skew one omits the diagonal.
  void read_array() {
    const Count side = m_matrix.rows - (m_mirror < 0 ? 1 : 0);
    const Count expected = m_mirror != 0 ? side * (side + 1) / 2 : m_matrix.rows * m_matrix.columns;
    Count done = 0;
    for (Count column = 0; column < m_matrix.columns; ++column) {
      for (Count row = m_mirror != 0 ? column + m_matrix.rows - side : 0; row < m_matrix.rows;
           ++row) {
        const Words& words = next_entry(done++, expected);
        if (words.size() > 1) {
          m_lines.refuse("an array has one value to a line",
                         "make the banner say 'coordinate' if these are places");
        }
        if (const float value = m_lines.number(words.front()); value != 0) {
          add(row, column, value);
        }
      }
    }
  }

  TextLines m_lines;
  SparseMatrix m_matrix;
  bool m_is_array = false;
  std::optional<bool> m_has_values;
  /// The factor for an entry's mirror image across the diagonal: 1 if symmetric, -1 if skew, else
  /// 0.
  float m_mirror = 0;
};

/// Reads a DLMC file, which has three lines: the sizes, the row offsets and the columns.
SparseMatrix read_dlmc(TextLines lines) {
  const auto next_line = [&](Count expected, const char* what) -> const Words& {
    while (lines.next() && lines.words(",").empty()) {
    }
    const Words& words = lines.words(",");
    if (std::ssize(words) != expected) {
      lines.refuse(fmt::format("there should be {} {} here, and there are {}",
                               with_commas(expected), what, words.size()),
                   "a .smtx file is three lines: 'rows, columns, non-zeros', the row offsets, and "
                   "the columns");
    }
    return words;
  };
  const Words& sizes = next_line(3, "sizes");
  SparseMatrix matrix = empty_matrix(lines, sizes);
  const Count entries =
      lines.integer(sizes.back(), "the number of non-zeros", 0, limits::sparse_elements);

  std::vector<Count> offsets;
  for (const std::string_view word : next_line(matrix.rows + 1, "row offsets")) {
    const Count previous = offsets.empty() ? 0 : offsets.back();
    const bool is_last = std::ssize(offsets) == matrix.rows;
    offsets.push_back(lines.integer(word, "a row offset", is_last ? entries : previous,
                                    offsets.empty() ? 0 : entries));
  }
  const Words& columns = next_line(entries, "columns");
  for (Count row = 0; row < matrix.rows; ++row) {
    for (Count i = offsets[row]; i < offsets[row + 1]; ++i) {
      add_entry(matrix, row, lines.integer(columns[i], "a column", 0, matrix.columns - 1), 1);
    }
  }
  next_line(0, "more numbers");
  return in_order(std::move(matrix), false);
}

SparseMatrix read_dense(const std::filesystem::path& path, const Origin& named_at) {
  const Shape shape = read_npy_shape(path, named_at);
  if (shape.size() != 2 || element_count(shape) == 0 ||
      std::ranges::max(shape) > limits::sparse_side) {
    throw InputError(
        named_at, fmt::format("'{}' has shape {}", path.string(), bracketed(shape)),
        fmt::format("save a matrix of [out, in], each 1 to {}", with_commas(limits::sparse_side)));
  }
  SparseMatrix matrix{shape[0], shape[1]};
  for_each_npy_nonzero(path, named_at, ElementType::Float, [&](Count position, double value) {
    add_entry(matrix, position / matrix.columns, position % matrix.columns,
              static_cast<float>(value));
  });
  return in_order(std::move(matrix), false);
}

}  // namespace

SparseMatrix read_sparse_matrix(const std::filesystem::path& path, const Origin& named_at) {
  const std::string extension = boost::algorithm::to_lower_copy(path.extension().string());
  if (extension == ".mtx") {
    return MatrixMarketReader({path, named_at}).run();
  }
  if (extension == ".smtx") {
    return read_dlmc({path, named_at});
  }
  if (extension == ".npy") {
    return read_dense(path, named_at);
  }
  throw InputError(named_at,
                   fmt::format("'{}' is not a kind of file that holds weights", path.string()),
                   "give a .mtx, .smtx or .npy file, unpacked");
}

}  // namespace tilesim::input
