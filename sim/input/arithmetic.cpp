#include "sim/input/arithmetic.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <muParser.h>

namespace tilesim::input {
namespace {

/// How many characters at the start of the text make a name or a number.
std::size_t word_length(std::string_view text) {
  bool is_quoted = false;
  const auto is_inside = [&](unsigned char letter) {
    is_quoted = is_quoted != (letter == '\'');
    return is_quoted || std::isalnum(letter) != 0 || letter == '_' || letter == '.' ||
           letter == '\'';
  };
  return std::ranges::find_if_not(text, is_inside) - text.begin();
}

std::string variable_name(std::size_t position) {
  return fmt::format("name{}", position);
}

}  // namespace

Arithmetic::Arithmetic(const Field& field, std::string_view expression) {
  while (!expression.empty()) {
    const std::size_t length = word_length(expression);
    std::string word(expression.substr(0, std::max<std::size_t>(length, 1)));
    expression.remove_prefix(word.size());
    const std::size_t next = expression.find_first_not_of(' ');
    const bool is_called = next != std::string_view::npos && expression[next] == '(';
    const bool is_number = std::isdigit(static_cast<unsigned char>(word[0])) != 0 || word[0] == '.';
    if (length > 0 && !is_number && !is_called) {
      std::erase(word, '\'');
      m_expression += variable_name(m_names.size());
      m_names.push_back(std::move(word));
    } else if (word != "$") {
      m_expression += word;
      // The parser wants a function's bracket right after its name.
      expression.remove_prefix(is_called ? next : 0);
    }
  }
  try {
    evaluate([](const std::string& /*name*/) { return 1; });
  } catch (const mu::Parser::exception_type& error) {
    const std::string& token = error.GetToken();
    const bool is_own = token.empty() || token.find("name") != std::string::npos;
    field.refuse(fmt::format("'{}' is not arithmetic{}", field.text(),
                             is_own ? "" : fmt::format(", at '{}'", token)),
                 "use numbers, names, + - * / ^, ceil, floor, min, max and sqrt; "
                 "numbers take no units, so write 2 KiB as 2 * 1024");
  }
}

double Arithmetic::evaluate(const std::function<double(const std::string&)>& value_of) const {
  mu::Parser parser;
  parser.DefineFun("ceil", static_cast<double (*)(double)>(std::ceil));
  parser.DefineFun("floor", static_cast<double (*)(double)>(std::floor));
  for (std::size_t i = 0; i < m_names.size(); ++i) {
    parser.DefineConst(variable_name(i), value_of(m_names[i]));
  }
  parser.SetExpr(m_expression);
  const double result = parser.Eval();
  if (parser.GetNumResults() > 1) {
    throw mu::ParserError(mu::ecUNEXPECTED_ARG_SEP, ",");
  }
  return result;
}

}  // namespace tilesim::input
