#include "sim/input/formats/yaml.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <regex>
#include <set>
#include <sstream>
#include <utility>

#include <boost/algorithm/string/classification.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include "models/core/limits.hpp"
#include "sim/input/formats/files.hpp"

namespace tilesim::input {
namespace {

/// Long text counts as several values, so that aliases cannot multiply it without limit.
constexpr Count text_bytes_per_value = 64;

Origin origin_at(const Origin& start, const YAML::Mark& mark) {
  return {start.file, start.line == 0 ? 0 : std::max(mark.line, 0) + 1};
}

[[noreturn]] void refuse_size(const Origin& origin) {
  throw InputError(origin,
                   fmt::format("with its aliases expanded, the file is past the limit of {}",
                               counted(limits::yaml_values, "value")),
                   "make it smaller");
}

/// An estimate of the number of values, from the punctuation. It refuses a huge file at once, where
/// the parser would take seconds to reach the limit.
Count rough_value_count(std::string_view text) {
  return std::ranges::count_if(text, boost::algorithm::is_any_of(",:[{\n"));
}

/// yaml-cpp does not end a line at a carriage return alone, so a comment would hide what follows.
void check_line_ends(std::string_view text, const Origin& start) {
  const auto lone = std::ranges::adjacent_find(text, [](char first, char second) {
    return first == '\r' && second != '\n' && second != '\0';  // UTF-16 has zeros between them.
  });
  if (lone != text.end()) {
    YAML::Mark mark;
    mark.line = static_cast<int>(std::count(text.begin(), lone, '\n'));
    throw InputError(origin_at(start, mark), "a line ends in a carriage return alone",
                     "save the file with LF or CRLF line ends");
  }
}

/// To YAML a no-break space is a letter, so one that was meant as a space changes the structure.
void check_unquoted_text(std::string_view text, const Origin& origin) {
  if (text.find("\u00a0") != std::string_view::npos) {
    throw InputError(origin, "there is a no-break space (U+00A0) here, as pasted text often has",
                     "replace it with a plain space, or quote the text that holds it");
  }
}

bool is_json(const Origin& origin) {
  return origin.line > 0 && has_extension(*origin.file, ".json");
}

/// JSON escapes an emoji as a pair of surrogates, which yaml-cpp refuses. This writes the letter.
std::string with_surrogates_joined(std::string_view text) {
  static const std::regex pair(R"(\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2})");
  constexpr std::size_t pair_size = 12;
  std::string joined;
  for (std::size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\')) {
    joined += text.substr(0, at);
    const std::string escape(text.substr(at, pair_size));
    const bool is_pair = std::regex_match(escape, pair);
    joined += is_pair ? nlohmann::json::parse('"' + escape + '"').get<std::string>()
                      : escape.substr(0, 2);
    text.remove_prefix(std::min(text.size(), at + (is_pair ? pair_size : 2)));
  }
  return joined += text;
}

[[noreturn]] void refuse_syntax(const YAML::Exception& error, const Origin& start) {
  const Origin origin = origin_at(start, error.mark);
  if (is_json(start)) {
    throw InputError(origin, fmt::format("this is not JSON: {}", error.msg),
                     "check that the file is whole, check the brackets, quotes and commas here and "
                     "above, and leave out any comments and ``` lines");
  }
  throw InputError(origin, fmt::format("this is not YAML: {}", error.msg),
                   "check the brackets and quotes here and above, replace tabs and no-break "
                   "spaces with plain spaces, and leave out any ``` lines");
}

void refuse_repeated_keys(const Setting& map) {
  std::map<std::string_view, const Setting*> seen;
  for (const Setting& entry : map.children) {
    if (const auto [first, is_new] = seen.try_emplace(entry.key, &entry); !is_new) {
      throw InputError(entry.origin,
                       fmt::format("the key '{}' is repeated, after {}", entry.key,
                                   first->second->origin.text()),
                       "keep one of the two");
    }
  }
}

/// `<<: *other` adds the entries that a map lacks.
void expand_merge_key(Setting& map) {
  Setting* entry = map.find("<<");
  if (entry == nullptr) {
    return;
  }
  const Setting merged = std::move(*entry);
  map.children.erase(map.children.begin() + (entry - map.children.data()));
  const bool several = merged.kind == Setting::Kind::List;
  std::set<std::string> keys;
  std::ranges::transform(map.children, std::inserter(keys, keys.end()), &Setting::key);
  for (const Setting& other : several ? std::span(merged.children) : std::span(&merged, 1)) {
    for (const Field& field : Field(other, "<<").entries()) {
      if (keys.insert(field.key()).second) {
        map.children.push_back(field.setting());
      }
    }
  }
}

/// A value as it is written. An alias points to its anchor's node, and copies nothing.
struct Node {
  Setting::Kind kind = Setting::Kind::Null;
  Origin origin;
  std::string text{};
  std::vector<const Node*> children{};  ///< In a map, each key and then its value.
  Count values = 0;                     ///< The number of values in it, with aliases expanded.
  Count height = 1;
};

Setting expand(const Node& node) {
  Setting setting{node.kind, node.origin, {}, node.text, {}};
  if (node.kind != Setting::Kind::Map) {
    for (const Node* child : node.children) {
      setting.children.push_back(expand(*child));
    }
    return setting;
  }
  for (std::size_t index = 0; index + 1 < node.children.size(); index += 2) {
    const Node& key = *node.children[index];
    if (key.kind != Setting::Kind::Scalar) {
      throw InputError(key.origin, "a key is missing, or is not a plain word",
                       "write each entry as 'key: value'");
    }
    Setting& entry = setting.children.emplace_back(expand(*node.children[index + 1]));
    entry.key = key.text;
    entry.origin = key.origin;
  }
  refuse_repeated_keys(setting);
  expand_merge_key(setting);
  return setting;
}

/// Gathers the parser's events into nodes, so that limits hold before anything is expanded.
class NodeBuilder final : public YAML::EventHandler {
 public:
  explicit NodeBuilder(const Origin& start) : m_start(start), m_empty{.origin = start} {}

  const Node& root() const { return m_root == nullptr ? m_empty : *m_root; }

  /// At a comma outside any brackets, yaml-cpp would start empty documents for ever.
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(m_document_start, mark.pos) == mark.pos) {
      throw InputError(origin_at(m_start, mark),
                       "this is not YAML: a comma is outside any brackets",
                       "remove it, or put the list in [ ]");
    }
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    open(Setting::Kind::Null, mark, anchor);
    close();
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    constexpr std::string_view unquoted_tag = "?";
    if (tag == unquoted_tag) {
      check_unquoted_text(value, origin_at(m_start, mark));
    }
    open(Setting::Kind::Scalar, mark, anchor);
    m_open.back().node->text = value;
    count(std::ssize(value) / text_bytes_per_value, 0, mark);
    close();
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = m_anchors.find(anchor);
    if (found == m_anchors.end()) {
      throw InputError(origin_at(m_start, mark), "an alias refers to a value that contains it",
                       "move the alias out of that value");
    }
    count(found->second->values, found->second->height, mark);
    attach(*found->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Setting::Kind::List, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Setting::Kind::Map, mark, anchor);
  }
  void OnMapEnd() override { close(); }

 private:
  struct OpenNode {
    Node* node = nullptr;
    YAML::anchor_t anchor = YAML::NullAnchor;
    Count values_before = 0;
  };

  void count(Count values, Count height, const YAML::Mark& mark) {
    m_values += values;
    if (m_values > limits::yaml_values) {
      refuse_size(origin_at(m_start, mark));
    }
    if (std::ssize(m_open) + height > limits::yaml_nesting) {
      throw InputError(origin_at(m_start, mark),
                       fmt::format("nesting is past the limit of {} levels", limits::yaml_nesting),
                       "check the brackets and the indentation");
    }
  }

  void open(Setting::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    m_nodes.push_back({kind, origin_at(m_start, mark)});
    m_open.push_back({&m_nodes.back(), anchor, m_values});
    count(1, 0, mark);
  }

  void close() {
    const auto [node, anchor, values_before] = m_open.back();
    m_open.pop_back();
    node->values = m_values - values_before;
    if (anchor != YAML::NullAnchor) {
      m_anchors[anchor] = node;
    }
    attach(*node);
  }

  void attach(const Node& node) {
    if (m_open.empty()) {
      set_root(node);
      return;
    }
    Node& parent = *m_open.back().node;
    parent.height = std::max(parent.height, node.height + 1);
    parent.children.push_back(&node);
  }

  void set_root(const Node& root) {
    if (root.kind == Setting::Kind::Null) {
      return;
    }
    if (m_root != nullptr) {
      throw InputError(root.origin, "a second YAML document starts here",
                       "keep one to a file, and check the indentation above");
    }
    m_root = &root;
  }

  Origin m_start;
  Node m_empty;
  const Node* m_root = nullptr;
  std::deque<Node> m_nodes;
  std::vector<OpenNode> m_open;
  std::map<YAML::anchor_t, const Node*> m_anchors;
  Count m_values = 0;
  std::optional<int> m_document_start;
};

}  // namespace

Setting parse_yaml(const std::string& text, Origin origin) {
  if (!origin.file) {
    origin = Origin::of("the YAML", origin.line);
  }
  check_line_ends(text, origin);
  if (rough_value_count(text) > limits::yaml_values) {
    refuse_size(origin);
  }
  std::istringstream stream(is_json(origin) ? with_surrogates_joined(text) : text);
  NodeBuilder builder(origin);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    refuse_syntax(error, origin);
  }
  return expand(builder.root());
}

Setting read_yaml(const std::filesystem::path& path, const Origin& named_at) {
  Setting document = parse_yaml(read_text(path, named_at), Origin::of(path.string(), 1));
  if (document.kind == Setting::Kind::Null) {
    throw InputError(document.origin, "the file is empty", "check that it was saved");
  }
  return document;
}

void check_version(const Field& document) {
  const std::optional<Field> version = document.find("version");
  if (version && !(version->is_number() && version->number() == 1)) {
    version->refuse(fmt::format("this program does not read version {}", version->text()),
                    "write version: 1, or use a newer tilesim");
  }
}

}  // namespace tilesim::input
