#include "backends/common/native/script.hpp"

#include <fmt/format.h>

#include <span>

#include "core/spec/names.hpp"

namespace train {
namespace {

constexpr std::string_view kHostListScript =
#include "backends/common/native/host_list.sh.inc"
    ;

bool is_name_character(char c) { return is_alnum(c) || c == '_'; }

}  // namespace

void Prelude::set(std::string_view name, std::string_view expression) {
  // With the quotes, an old dash does not split the value into words.
  const bool needs_quotes = expression.starts_with('$') && !expression.starts_with("$((");
  text_ += fmt::format("export {0}={2}{1}{2}\n", name, expression, needs_quotes ? "\"" : "");
}

void Prelude::add(std::string_view text) { text_ += trim(text) + "\n"; }

void Prelude::define_host_list() { add(kHostListScript); }

Program Prelude::in_shell(const std::string& command) const { return {Program::Kind::shell, {text_ + command}}; }

// The last word is the script's $0.
Program Prelude::in_bash(const std::string& command) const {
  return {Program::Kind::command, {"bash", "-c", text_ + command, "bash"}};
}

std::string Prelude::as_setup(const std::string& commands) const {
  const auto text = trim(commands);
  const bool has_several = text.find_first_of(";\n") != std::string::npos;
  return text_ + (has_several ? "set +e\n" : "") + text;
}

bool mentions_variable(std::string_view text, std::string_view name) {
  return contains(text, fmt::format("${{{}", name)) || replace_variable(text, name, "") != text;
}

std::string replace_variable(std::string_view text, std::string_view name, std::string_view value) {
  const auto pieces = split(replace_all(text, fmt::format("${{{}}}", name), value), fmt::format("${}", name));
  auto result = pieces.front();
  for (const auto& piece : std::span(pieces).subspan(1)) {
    const bool is_longer_name = !piece.empty() && is_name_character(piece.front());
    result += is_longer_name ? fmt::format("${}", name) : std::string(value);
    result += piece;
  }
  return result;
}

std::string word_with_variables(std::string_view text) {
  std::string word;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto rest = text.substr(at + 1);
    const auto name = rest.starts_with('{') ? cut(rest.substr(1), "}").first : std::string(rest.substr(0, 1));
    const bool starts_variable =
        text[at] == '$' && is_variable_name(name) && (!rest.starts_with('{') || contains(rest, "}"));
    const bool is_special = contains("$`\"\\", text.substr(at, 1));
    if (is_special && !starts_variable) word += '\\';
    word += text[at];
  }
  return '"' + word + '"';
}

bool starts_mpi(std::string_view text) {
  for (const auto& line : split(text, "\n")) {
    for (const auto& word : split(replace_all(cut(line, "#").first, "\t", " "), " ")) {
      if (contains({"mpirun", "mpiexec", "horovodrun"}, split(word, "/").back())) return true;
    }
  }
  return false;
}

}  // namespace train
