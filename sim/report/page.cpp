#include "sim/report/page.hpp"

#include <map>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

namespace tilesim::report {
namespace {

std::string_view web_file(std::string_view name) {
  static const std::map<std::string_view, std::string_view> files{
#include "web_files.inc"
  };
  return files.at(name);
}

constexpr const char* skeleton = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>tilesim</title>
<style>{}</style>
</head>
<body>
<noscript>This page draws its figures with JavaScript.</noscript>
<main></main>
<script type="application/json" id="data">{}</script>
{}</body>
</html>
)";

}  // namespace

std::string page_of(const Json& data, const Words& scripts) {
  Words names{"chart.min.js", "figures.js", "terms.js", "elements.js",
              "tips.js",      "table.js",   "charts.js"};
  names.insert(names.end(), scripts.begin(), scripts.end());
  std::string code;
  for (const std::string_view name : names) {
    code += fmt::format("<script>{}</script>\n", web_file(name));
  }
  // Escaping '<' stops the data from closing their script element.
  return fmt::format(skeleton, web_file("page.css"),
                     boost::algorithm::replace_all_copy(json_line(data), "<", "\\u003c"), code);
}

}  // namespace tilesim::report
