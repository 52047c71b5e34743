#include "sim/input/onnx/stored_tensor.hpp"

#include <cmath>

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "sim/input/formats/files.hpp"

namespace tilesim::input::onnx {
namespace {

using Message = ::onnx::TensorProto;

struct Encoding {
  ElementType type;
  Count bytes;
  double (*decode)(const std::byte*);
};

template <ElementType type>
constexpr Encoding native{type, size_of(type),
                          [](const std::byte* bytes) { return load_element(type, bytes); }};

/// The name of a type that tilesim lacks. Most are newer than the ONNX library it is built with.
std::string unsupported_type_name(Count code) {
  static const std::map<Count, std::string> names{{0, "undefined"},     {8, "string"},
                                                  {14, "complex64"},    {15, "complex128"},
                                                  {17, "float8e4m3fn"}, {18, "float8e4m3fnuz"},
                                                  {19, "float8e5m2"},   {20, "float8e5m2fnuz"},
                                                  {21, "uint4"},        {22, "int4"},
                                                  {23, "float4e2m1"},   {24, "float8e8m0"},
                                                  {25, "uint2"},        {26, "int2"}};
  return names.contains(code) ? names.at(code) : fmt::format("with the unknown code {}", code);
}

const Encoding& encoding_of(Count code) {
  using enum ElementType;
  static const std::map<Count, Encoding> encodings{
      {Message::FLOAT, native<Float>},
      {Message::DOUBLE, {Float, sizeof(double), load_number<double>}},
      {Message::FLOAT16, native<Half>},
      {Message::BFLOAT16, native<Bfloat16>},
      {Message::INT8, native<Int8>},
      {Message::UINT8, native<Uint8>},
      {Message::INT16, native<Int16>},
      {Message::UINT16, native<Uint16>},
      {Message::INT32, native<Int>},
      {Message::UINT32, native<Unsigned>},
      {Message::INT64, native<Int64>},
      {Message::UINT64, native<Uint64>},
      {Message::BOOL, native<Bool>}};
  if (!encodings.contains(code)) {
    throw InputError(
        fmt::format("ONNX's element type {} is not supported", unsupported_type_name(code)),
        "export it with floats, halves, bfloats, integers or booleans");
  }
  return encodings.at(code);
}

/// How many values are in the field that the type uses, and a reader of them.
std::pair<Count, std::function<double(int)>> typed_field(const Message& message) {
  switch (message.data_type()) {
    case Message::FLOAT:
      return {message.float_data_size(), [&](int i) { return message.float_data(i); }};
    case Message::DOUBLE:
      return {message.double_data_size(), [&](int i) { return message.double_data(i); }};
    case Message::INT64:
      return {message.int64_data_size(),
              [&](int i) { return static_cast<double>(message.int64_data(i)); }};
    case Message::UINT32:
    case Message::UINT64:
      return {message.uint64_data_size(),
              [&](int i) { return static_cast<double>(message.uint64_data(i)); }};
    default:
      return {message.int32_data_size(),
              [&, decode = encoding_of(message.data_type()).decode](int i) {
                return decode(reinterpret_cast<const std::byte*>(&message.int32_data()[i]));
              }};
  }
}

std::string external_bytes(const Message& message, const std::filesystem::path& model, Count size) {
  namespace fs = std::filesystem;
  std::map<std::string, std::string> entries;
  for (const auto& entry : message.external_data()) {
    entries[entry.key()] = entry.value();
  }
  const std::string& location = entries["location"];
  std::error_code ignored;
  const fs::path folder = fs::weakly_canonical(fs::absolute(model).parent_path());
  const fs::path file = fs::weakly_canonical(folder / location, ignored);
  if (std::ranges::mismatch(folder, file).in1 != folder.end()) {
    throw InputError(
        fmt::format("its values are said to be in '{}', outside the model's folder", location),
        "save the model with its data beside it");
  }
  if (!fs::is_regular_file(file, ignored)) {
    throw InputError(
        fmt::format("its values are in '{}', which is not there", location),
        "put that file beside the model, as --check, --dump and run.sparse_below need it");
  }
  const long double offset = parse_number(entries["offset"]).value_or(0);
  if (!(offset >= 0 && offset + size <= fs::file_size(file)) ||
      parse_number(entries["length"]).value_or(size) != size) {
    throw InputError(fmt::format("'{}' does not have its {} at the stated place", location,
                                 counted(size, "byte")),
                     "check that the file is whole, and is this model's");
  }
  std::string bytes(size, '\0');
  open_input(file, {}).seekg(static_cast<Count>(offset)).read(bytes.data(), size);
  return bytes;
}

bool is_external(const Message& message) {
  return message.data_location() == Message::EXTERNAL;
}

/// The bytes of 64-bit integers that a message lists.
std::span<const std::byte> listed_long_bytes(const Message& message) {
  const auto bytes_in = [](const auto& list) {
    return std::as_bytes(std::span(list.data(), list.size()));
  };
  return message.data_type() == Message::INT64 ? bytes_in(message.int64_data())
                                               : bytes_in(message.uint64_data());
}

Array decoded(const Message& message, const TensorType& type, const std::filesystem::path& file) {
  const Encoding& encoding = encoding_of(message.data_type());
  const auto [listed, value_at] = typed_field(message);
  const std::string external =
      is_external(message) ? external_bytes(message, file, type.elements() * encoding.bytes) : "";
  const auto bytes = std::as_bytes(std::span(is_external(message) ? external : message.raw_data()));
  if (bytes.empty() && listed < type.elements()) {
    throw InputError(
        "the model has no values for it",
        "export it with its weights, as --check, --dump and run.sparse_below need them");
  }
  Array values({type.shape, widened(type.element)});
  if (is_64_bit(type.element)) {
    // Bit for bit, since exporters write "to the end" as an integer that no double holds.
    std::ranges::copy(bytes.empty() ? listed_long_bytes(message) : bytes, values.bytes().begin());
    return values;
  }
  for (Count i = 0; i < values.size(); ++i) {
    const double value =
        bytes.empty() ? value_at(static_cast<int>(i)) : encoding.decode(&bytes[i * encoding.bytes]);
    values.set(i, saturated(values.type().element, value));
  }
  return values;
}

/// The dense values of a sparse tensor, whose indices are row-major positions or rows of
/// coordinates.
Array scattered(const Array& entries, const Array& indices, const Shape& shape) {
  Array values({shape, entries.type().element});
  const Shape extents = indices.type().shape.size() == 1 ? Shape{values.size()} : shape;
  if (indices.size() != entries.size() * std::ssize(extents)) {
    throw InputError("its indices do not match its values",
                     "the file is damaged, so export it again");
  }
  for (Count entry = 0, next = 0; entry < entries.size(); ++entry) {
    Count position = 0;
    for (const Count extent : extents) {
      const double place = indices.get(next++);
      if (!(place >= 0 && place < static_cast<double>(extent))) {
        throw InputError(
            fmt::format("its index {} lies outside its shape {}", place, bracketed(shape)),
            "the file is damaged, so export it again");
      }
      position = position * extent + static_cast<Count>(place);
    }
    values.copy_element(position, entries, entry);
  }
  return values;
}

}  // namespace

ElementType element_type_of(Count code) {
  return encoding_of(code).type;
}

StoredTensor stored_tensor(std::shared_ptr<const Message> message,
                           const std::filesystem::path& file) {
  const Origin origin = Origin::of(file.string());
  const std::string subject = fmt::format("tensor '{}'", message->name());
  return blaming(origin, subject, [&]() -> StoredTensor {
    const TensorType type{{message->dims().begin(), message->dims().end()},
                          element_type_of(message->data_type())};
    const bool has_negative_size =
        std::ranges::any_of(type.shape, [](Count size) { return size < 0; });
    check_limits(has_negative_size ? Shape{} : type.shape);
    const Count bytes = std::ssize(message->raw_data());
    const Count stored =
        bytes > 0 ? bytes : typed_field(*message).first * encoding_of(message->data_type()).bytes;
    if (has_negative_size ||
        (stored != 0 && stored != type.elements() * encoding_of(message->data_type()).bytes)) {
      throw InputError(fmt::format("it has shape {}, but {} of values", bracketed(type.shape),
                                   counted(stored, "byte")),
                       "the file is damaged, so export it again");
    }
    const auto values = [=] {
      return blaming(origin, subject, [&] { return decoded(*message, type, file); });
    };
    return {message->name(), type, !is_external(*message) && (stored > 0 || type.elements() == 0),
            values};
  });
}

StoredTensor stored_sparse_tensor(const std::shared_ptr<const ::onnx::SparseTensorProto>& message,
                                  const std::filesystem::path& file) {
  const StoredTensor entries = stored_tensor({message, &message->values()}, file);
  const bool is_empty = entries.type.elements() == 0;
  const StoredTensor indices =
      is_empty ? entries : stored_tensor({message, &message->indices()}, file);
  const Origin origin = Origin::of(file.string());
  const std::string subject = fmt::format("tensor '{}'", entries.name);
  const Shape shape(message->dims().begin(), message->dims().end());
  blaming(origin, subject, [&] {
    if (std::ranges::any_of(shape, [](Count size) { return size < 0; })) {
      throw InputError(fmt::format("{} is no shape", bracketed(shape)),
                       "the file is damaged, so export it again");
    }
    check_limits(shape);
  });
  const auto values = [=] {
    return blaming(origin, subject,
                   [&] { return scattered(entries.values(), indices.values(), shape); });
  };
  return {entries.name,
          {shape, entries.type.element},
          entries.has_inline_values && indices.has_inline_values,
          values};
}

}  // namespace tilesim::input::onnx
