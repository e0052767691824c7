#include "backends/common/native/templates.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace train {
namespace {

// Python's format strings and the --format of docker and kubectl have double braces of their own.
bool has_own_braces(const std::string& line) {
  for (const auto* sign : {"f\"", "f'", ".format(", "--format", "go-template"}) {
    const auto at = line.find(sign);
    if (at != std::string::npos && (at == 0 || !is_alnum(line[at - 1]) || sign[0] != 'f')) return true;
  }
  return false;
}

bool has_placeholder(const std::string& line) {
  if (trim(line).starts_with("{%") && contains(line, "%}")) return true;
  if (has_own_braces(line)) return false;

  for (auto start = line.find("{{"); start != std::string::npos; start = line.find("{{", start + 2)) {
    // ${{inputs.x}} is an expression of Azure ML.
    const bool is_expression = start > 0 && line[start - 1] == '$';
    const auto end = line.find("}}", start);
    if (is_expression || end == std::string::npos) continue;
    const auto inside = trim(line.substr(start + 2, end - start - 2));
    if (!inside.empty() && (is_alpha(inside.front()) || contains(".-$_", inside.substr(0, 1)))) return true;
  }
  return false;
}

}  // namespace

void refuse_template(const std::string& text, const std::string& origin) {
  constexpr std::string_view kExcuse = "# train: not a template";
  if (contains(text, kExcuse)) return;
  int number = 0;
  for (const auto& line : split(text, "\n")) {
    ++number;
    const bool is_comment = trim(line).starts_with('#') && !line.starts_with("#SBATCH");
    if (is_comment || !has_placeholder(line)) continue;
    throw usage_error("this is a template, whose {{ }} have not been filled in",
                      fmt::format("render it first, as with `helm template`; if the braces are meant for the program, "
                                  "add the line `{}`",
                                  kExcuse))
        .at(fmt::format("{}:{}", origin, number));
  }
}

}  // namespace train
