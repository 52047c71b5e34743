// Writing YAML that any reader understands as tilesim does.
#include <boost/algorithm/string.hpp>
#include <yaml-cpp/yaml.h>

#include "sim/input/formats/yaml.hpp"

namespace tilesim::input {
namespace {

/// Whether every version of YAML reads this as text without quotes. Numbers, dates and times all
/// start with a digit, a sign or a point, so only a few words remain to be excluded.
bool is_plain_word(const std::string& text) {
  static const Words reserved{"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
  const auto starts_word = boost::is_alpha() || boost::is_any_of("_/");
  const auto continues_word = boost::is_alnum() || boost::is_any_of("_/.-() ");
  return !text.empty() && starts_word(text.front()) && boost::all(text, continues_word) &&
         std::ranges::count(reserved, boost::to_lower_copy(text)) == 0;
}

void emit_text(YAML::Emitter& out, const std::string& text) {
  if (!is_plain_word(text)) {
    out << YAML::DoubleQuoted;
  }
  out << text;
}

/// Whether a key's values are names or paths, even those that look like numbers.
bool holds_names(std::string_view key) {
  static const Words keys{"name",  "inputs", "outputs", "after",   "tied_to",
                          "group", "carry",  "file",    "constant"};
  return std::ranges::count(keys, key) > 0;
}

void emit_value(YAML::Emitter& out, std::string text) {
  if (text == "true" || text == "false") {
    out << text;
  } else if (parse_number(text)) {
    // YAML 1.1 reads 1e-05 as text, and 1.0e-05 as a number.
    if (text.find('.') == std::string::npos) {
      boost::replace_first(text, "e", ".0e");
    }
    out << text;
  } else {
    emit_text(out, text);
  }
}

void emit(YAML::Emitter& out, const Setting& setting, Count block_levels, bool is_name) {
  if (setting.kind == Setting::Kind::Null) {
    out << YAML::Null;
    return;
  }
  if (setting.kind == Setting::Kind::Scalar && is_name) {
    emit_text(out, setting.text);
    return;
  }
  if (setting.kind == Setting::Kind::Scalar) {
    emit_value(out, setting.text);
    return;
  }
  const bool is_map = setting.kind == Setting::Kind::Map;
  out << (block_levels > 0 ? YAML::Block : YAML::Flow)
      << (is_map ? YAML::BeginMap : YAML::BeginSeq);
  for (const Setting& child : setting.children) {
    if (is_map) {
      emit_text(out, child.key);
    }
    emit(out, child, block_levels - 1, is_map ? holds_names(child.key) : is_name);
  }
  out << (is_map ? YAML::EndMap : YAML::EndSeq);
}

}  // namespace

std::string to_yaml(const Setting& document) {
  constexpr Count block_levels = 2;  // The top keys, and each tensor and op under them.
  YAML::Emitter out;
  emit(out, document, block_levels, false);
  return std::string(out.c_str()) + "\n";
}

std::string yaml_text(const std::string& text) {
  YAML::Emitter out;
  emit_text(out, text);
  return out.c_str();
}

}  // namespace tilesim::input
