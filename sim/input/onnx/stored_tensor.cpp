#include "sim/input/onnx/stored_tensor.hpp"

#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "models/core/limits.hpp"
#include "sim/input/files.hpp"

namespace tilesim::onnx {
namespace {

using Message = ::onnx::TensorProto;

struct Encoding {
  ElementType type;
  Count bytes;
  double (*decode)(const std::byte*);
};

double decode_half(const std::byte* bytes) {
  return load_element(ElementType::Half, bytes);
}

double decode_bfloat(const std::byte* bytes) {
  constexpr unsigned dropped_bits = 16;
  return std::bit_cast<float>(static_cast<std::uint32_t>(load_number<std::uint16_t>(bytes))
                              << dropped_bits);
}

template <class Stored>
constexpr Encoding plain(ElementType type) {
  return {type, sizeof(Stored), load_number<Stored>};
}

const Encoding& encoding_of(Count code) {
  using enum ElementType;
  static const std::map<Count, Encoding> encodings{
      {Message::FLOAT, plain<float>(Float)},      {Message::DOUBLE, plain<double>(Float)},
      {Message::FLOAT16, {Half, 2, decode_half}}, {Message::BFLOAT16, {Half, 2, decode_bfloat}},
      {Message::INT8, plain<std::int8_t>(Int)},   {Message::UINT8, plain<std::uint8_t>(Int)},
      {Message::INT16, plain<std::int16_t>(Int)}, {Message::UINT16, plain<std::uint16_t>(Int)},
      {Message::INT32, plain<std::int32_t>(Int)}, {Message::UINT32, plain<std::uint32_t>(Int)},
      {Message::INT64, plain<std::int64_t>(Int)}, {Message::UINT64, plain<std::uint64_t>(Int)},
      {Message::BOOL, plain<std::uint8_t>(Bool)}};
  if (!encodings.contains(code)) {
    throw InputError(fmt::format("ONNX's element type {} is not supported", code),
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
    throw InputError(fmt::format("its values are in '{}', which is not there", location),
                     "put that file beside the model, or run without --check and --dump");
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

Array decoded(const Message& message, const TensorType& type, const std::filesystem::path& file) {
  const Encoding& encoding = encoding_of(message.data_type());
  const auto [listed, value_at] = typed_field(message);
  const std::string external =
      is_external(message) ? external_bytes(message, file, type.elements() * encoding.bytes) : "";
  const auto bytes = std::as_bytes(std::span(is_external(message) ? external : message.raw_data()));
  if (bytes.empty() && listed < type.elements()) {
    throw InputError("the model has no values for it",
                     "export it with its weights, or run without --check and --dump");
  }
  Array values({type.shape, widened(type.element)});
  for (Count i = 0; i < values.size(); ++i) {
    const double value =
        bytes.empty() ? value_at(static_cast<int>(i)) : encoding.decode(&bytes[i * encoding.bytes]);
    values.set(i, saturated(values.type().element, value));
  }
  return values;
}

}  // namespace

ElementType element_type_of(Count code) {
  return encoding_of(code).type;
}

double saturated(ElementType type, double value) {
  if (type == ElementType::Int) {
    return std::clamp<double>(value, INT32_MIN, INT32_MAX);
  }
  const double largest =
      type == ElementType::Half ? largest_half : std::numeric_limits<float>::max();
  return std::isfinite(value) ? std::clamp(value, -largest, largest) : value;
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

}  // namespace tilesim::onnx
