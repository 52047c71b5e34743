#include "sim/input/formats/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cmath>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "models/core/limits.hpp"
#include "sim/input/formats/files.hpp"
#include "sim/input/formats/yaml.hpp"

namespace tilesim::input {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr int newest_npy_version = 3;
constexpr char foreign_order = std::endian::native == std::endian::little ? '>' : '<';
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

struct NpyElement {
  ElementType type{};
  Count size = 0;
  double (*load)(const std::byte*) = nullptr;
};

template <class Stored>
constexpr NpyElement stored_as(ElementType type) {
  return {type, sizeof(Stored), load_number<Stored>};
}

const std::map<std::string, NpyElement>& npy_elements() {
  using enum ElementType;
  static const std::map<std::string, NpyElement> elements{
      {"b1", stored_as<std::uint8_t>(Bool)},
      {"i1", stored_as<std::int8_t>(Int8)},
      {"i2", stored_as<std::int16_t>(Int16)},
      {"i4", stored_as<std::int32_t>(Int)},
      {"i8", stored_as<std::int64_t>(Int64)},
      {"u1", stored_as<std::uint8_t>(Uint8)},
      {"u2", stored_as<std::uint16_t>(Uint16)},
      {"u4", stored_as<std::uint32_t>(Unsigned)},
      {"u8", stored_as<std::uint64_t>(Uint64)},
      {"f2", {Half, 2, [](const std::byte* address) { return load_element(Half, address); }}},
      {"f4", stored_as<float>(Float)},
      {"f8", stored_as<double>(Float)},
      {fmt::format("f{}", sizeof(long double)), stored_as<long double>(Float)},
  };
  return elements;
}

class NpyFile {
 public:
  NpyFile(const std::filesystem::path& path, const Origin& named_at)
      : m_path(path), m_named_at(named_at), m_file(open_input(path, named_at)) {
    read_description(read_header());
    blaming(named_at, fmt::format("'{}'", path.string()), [&] { check_limits(m_shape); });
    const Count start = m_file.tellg();
    const Count held = m_file.seekg(0, std::ios::end).tellg() - std::streampos(start);
    const Count needed = element_count(m_shape) * m_element.size;
    if (held < needed) {
      refuse(fmt::format("is cut short: it has {} of data, and its shape {} needs {}",
                         counted(held, "byte"), bracketed(m_shape), with_commas(needed)));
    }
    m_file.seekg(start);
  }

  const Shape& shape() const { return m_shape; }
  ElementType type() const { return m_element.type; }

  /// Visits every value in the order of the file, reading a chunk at a time.
  template <class Visit>
  void for_each_value(const Visit& visit) {
    constexpr Count chunk_elements = 1 << 16;
    const Count elements = element_count(m_shape);
    for (Count done = 0; done < elements;) {
      std::string data = read_bytes(std::min(chunk_elements, elements - done) * m_element.size);
      for (std::span rest = std::as_writable_bytes(std::span(data)); !rest.empty();
           rest = rest.subspan(m_element.size)) {
        if (m_swapped) {
          std::ranges::reverse(rest.first(m_element.size));
        }
        visit(done++, m_element.load(rest.data()));
      }
    }
  }

  /// The row-major position of the file's nth value. Refuses the value unless the type holds it.
  Count place(Count nth, double value, ElementType type) const {
    Count position = m_fortran_order ? 0 : nth;
    // In Fortran order the first axis turns fastest.
    for (std::size_t axis = 0; m_fortran_order && axis < m_shape.size(); ++axis) {
      position = position * m_shape[axis] + nth % m_shape[axis];
      nth /= m_shape[axis];
    }
    if (is_64_bit(type) && std::abs(value) > range_of(type).highest) {
      refuse(fmt::format(
                 "holds about {:.6g} at element {}, and {} is simulated exactly only up to {:.0f}",
                 value, position, name_of(type), range_of(type).highest),
             "give smaller values, or the tensor a floating dtype");
    }
    if (!holds(type, value)) {
      refuse(fmt::format("holds {} at element {}, which dtype {} cannot", value, position,
                         name_of(type)),
             "give the tensor a wider dtype");
    }
    return position;
  }

 private:
  [[noreturn]] void refuse(const std::string& problem,
                           const std::string& remedy = "save it again with numpy.save") const {
    throw InputError(m_named_at, fmt::format("'{}' {}", m_path.string(), problem), remedy);
  }

  std::string read_bytes(Count count) {
    std::string bytes(count, '\0');
    if (!m_file.read(bytes.data(), count)) {
      refuse("ends too soon to be a .npy file");
    }
    return bytes;
  }

  std::string read_header() {
    if (read_bytes(npy_magic.size()) != npy_magic) {
      refuse("is not a .npy file", "save one array with numpy.save; a .npz is a zip of such files");
    }
    const int version = static_cast<unsigned char>(read_bytes(2).front());
    if (version < 1 || version > newest_npy_version) {
      refuse(fmt::format("has the unknown .npy version {}", version));
    }
    Count length = 0;
    int shift = 0;
    for (const char byte : read_bytes(version == 1 ? 2 : 4)) {
      length |= Count{static_cast<unsigned char>(byte)} << std::exchange(shift, shift + CHAR_BIT);
    }
    if (length > limits::npy_header_bytes) {
      refuse(fmt::format("has a header past the limit of {}",
                         counted(limits::npy_header_bytes, "byte")));
    }
    return read_bytes(length);
  }

  /// The header is a Python dictionary, which is YAML once its tuples are lists.
  void read_description(std::string header) {
    std::ranges::replace(header, '(', '[');
    std::ranges::replace(header, ')', ']');
    std::erase(header, 'L');  // Python 2 wrote sizes as 2L.
    for (std::size_t at = 0; (at = header.find(':', at)) != std::string::npos;) {
      header.insert(++at, " ");
    }
    std::string type;
    try {
      const Setting settings = parse_yaml(header, {});
      const Field description(settings, "");
      const Field descr = description.require("descr", "");
      type = descr.is_list() ? "records" : descr.text();
      m_fortran_order = description.require("fortran_order", "").boolean();
      for (const Field& size : description.require("shape", "").items()) {
        m_shape.push_back(size.integer(0));
      }
    } catch (const InputError&) {
      refuse("has a damaged header");
    }
    const bool has_order = type.find_first_of("<>|=") == 0;
    const auto element = npy_elements().find(type.substr(has_order ? 1 : 0));
    if (element == npy_elements().end()) {
      refuse(fmt::format("holds '{}', not real numbers", type),
             "save an array of floats, integers or booleans");
    }
    m_element = element->second;
    m_swapped = type.front() == foreign_order;
  }

  std::filesystem::path m_path;
  Origin m_named_at;
  std::ifstream m_file;
  Shape m_shape;
  NpyElement m_element;
  bool m_swapped = false;
  bool m_fortran_order = false;
};

/// NumPy's name for a type: its kind, and its size in bytes.
std::string npy_code(ElementType type) {
  if (type == ElementType::Bool) {
    return "b1";
  }
  const char integer_kind = range_of(type).lowest < 0 ? 'i' : 'u';
  return fmt::format("{}{}", is_floating(type) ? 'f' : integer_kind, size_of(type));
}

}  // namespace

Shape read_npy_shape(const std::filesystem::path& path, const Origin& named_at) {
  return NpyFile(path, named_at).shape();
}

ElementType read_npy_type(const std::filesystem::path& path, const Origin& named_at) {
  return NpyFile(path, named_at).type();
}

Array read_npy(const std::filesystem::path& path, const Origin& named_at, ElementType type) {
  NpyFile file(path, named_at);
  Array array({file.shape(), type});
  file.for_each_value(
      [&](Count nth, double value) { array.set(file.place(nth, value, type), value); });
  return array;
}

void for_each_npy_nonzero(const std::filesystem::path& path, const Origin& named_at,
                          ElementType type, const std::function<void(Count, double)>& visit) {
  NpyFile file(path, named_at);
  file.for_each_value([&](Count nth, double value) {
    if (value != 0) {
      visit(file.place(nth, value, type), value);
    }
  });
}

std::string to_npy(const Array& array) {
  const TensorType& type = array.type();
  if (type.element == ElementType::Fp8 || type.element == ElementType::Bfloat16) {
    return to_npy(converted(array, ElementType::Float));
  }
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  size_of(type.element) == 1 ? '|' : native_order, npy_code(type.element),
                  fmt::join(type.shape, ", "), type.shape.size() == 1 ? "," : "");
  constexpr Count preamble_bytes = 10;
  constexpr Count data_alignment = 64;
  header.resize(round_up(preamble_bytes + std::ssize(header) + 1, data_alignment) - preamble_bytes,
                ' ');
  header.back() = '\n';
  std::string file(npy_magic);
  file += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> CHAR_BIT)};
  file += header;
  file.append(reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size());
  return file;
}

}  // namespace tilesim::input
