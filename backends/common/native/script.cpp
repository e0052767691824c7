#include "backends/common/native/script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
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

std::string replace_path(std::string_view text, std::string_view path, std::string_view replacement) {
  const auto is_in_name = [](char c) { return is_name_character(c) || c == '-' || c == '.'; };
  const auto pieces = split(text, path);
  auto result = pieces.front();
  for (const auto& piece : std::span(pieces).subspan(1)) {
    const bool is_part_of_another =
        (!result.empty() && is_in_name(result.back())) || (!piece.empty() && is_in_name(piece.front()));
    result += is_part_of_another ? path : replacement;
    result += piece;
  }
  return result;
}

std::optional<ShellAssignment> split_assignment(std::string_view line) {
  constexpr std::string_view kExport = "export ";
  const auto parts = split_once(trim(line), "=");
  if (!parts) return std::nullopt;
  const auto name = parts->first.starts_with(kExport) ? trim(parts->first.substr(kExport.size())) : parts->first;
  if (!is_variable_name(name)) return std::nullopt;
  return ShellAssignment{.name = name, .value = parts->second};
}

bool reads_arguments(std::string_view text) {
  for (const auto& line : split(text, "\n")) {
    if (trim(line).starts_with('#')) continue;
    // The $1 in awk '{print $1}' is not the shell's.
    bool is_quoted = false;
    for (const auto& piece : split(line, "'")) {
      const auto has = [&](const char* use) { return contains(piece, use); };
      if (!is_quoted && std::ranges::any_of(std::array{"$@", "$*", "$1", "${@", "${*", "${1"}, has)) return true;
      is_quoted = !is_quoted;
    }
  }
  return false;
}

bool starts_mpi(std::string_view text) {
  static const Strings kOnlyName{"echo", "printf", "which", "type", "command", "whereis", "ls"};
  const auto is_launcher = [](const std::string& word) {
    return contains({"mpirun", "mpiexec", "horovodrun"}, split(word, "/").back());
  };
  for (const auto& line : split(text, "\n")) {
    const auto commands = replace_all(replace_all(cut(line, "#").first, "&&", ";"), "\t", " ");
    for (const auto& command : split(commands, ";")) {
      const auto words = split(trim(command), " ");
      if (!contains(kOnlyName, words.front()) && std::ranges::any_of(words, is_launcher)) return true;
    }
  }
  return false;
}

}  // namespace train
