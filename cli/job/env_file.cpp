#include "cli/job/env_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/spec/names.hpp"

namespace train::cli {
namespace {

// Takes a value in quotes, which may go on over the next lines.
std::string take_quoted(std::string text, const Strings& lines, std::size_t& index) {
  const char quote = text[0];
  std::string value;
  for (std::size_t at = 1;; ++at) {
    if (at == text.size()) {
      if (++index == lines.size()) throw usage_error("a quote is not closed");
      text += "\n" + lines[index];
    }
    if (text[at] == quote) {
      const auto rest = trim(std::string_view(text).substr(at + 1));
      if (!rest.empty() && !rest.starts_with('#')) throw usage_error("text follows the closing quote");
      return value;
    }
    if (quote == '"' && text[at] == '\\' && contains("\"\\$`", std::string_view(&text[at + 1], 1))) ++at;
    value += text[at];
  }
}

std::string take_value(const std::string& raw, const Strings& lines, std::size_t& index) {
  const auto text = raw.substr(std::min(raw.find_first_not_of(" \t"), raw.size()));
  if (text.starts_with('"') || text.starts_with('\'')) return take_quoted(text, lines, index);
  if (text.starts_with("\u201c") || text.starts_with("\u2018")) {
    throw usage_error("the value opens with a curly quote", "type a straight quote in its place");
  }
  return trim(raw.substr(0, std::min(raw.find(" #"), raw.find("\t#"))));
}

}  // namespace

StringMap parse_env_file(std::string_view text, const std::string& origin) {
  StringMap variables;
  const auto lines = split(text, "\n");
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const auto line = trim(lines[index]);
    if (line.empty() || line.starts_with('#')) continue;
    const auto number = index + 1;
    try {
      const auto parts = split_once(lines[index], "=");
      if (!parts) throw usage_error("expected NAME=VALUE", "to pass a variable of this shell, use --secret NAME");
      auto name = trim(parts->first);
      if (name.starts_with("export ")) name = trim(name.substr(name.find(' ')));
      check_variable_name(name);
      if (!variables.emplace(name, take_value(parts->second, lines, index)).second) {
        throw usage_error(fmt::format("duplicate variable {}", name), "keep one of the two lines");
      }
    } catch (const Error& error) {
      throw error.at(fmt::format("{}:{}", origin, number));
    }
  }
  return variables;
}

}  // namespace train::cli
