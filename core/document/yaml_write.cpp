#include <algorithm>
#include <utility>

#include "core/document/json.hpp"
#include "core/document/yaml.hpp"

// yaml-cpp's emitter leaves strings such as `yes` and `1e3` bare, and kubectl then reads them as other types.
namespace train {
namespace {

bool is_safe_unquoted(std::string_view text) {
  auto start = text;
  for (int dashes = 0; dashes < 2 && start.starts_with('-'); ++dashes) start.remove_prefix(1);
  if (start.empty() || (!is_alpha(start.front()) && start.front() != '/')) return false;
  if (!only_alnum_or(text, "_-./:,=@+") || text.ends_with(':')) return false;
  const bool exponent = (start.front() == 'e' || start.front() == 'E') && start.size() > 1 &&
                        start.find_first_not_of("0123456789+-", 1) == std::string_view::npos;
  if (exponent) return false;
  if (text.size() > 5) return true;
  const auto word = lower(text);
  return !to_boolean(word) && word != "y" && word != "n" && word != "null";
}

bool fits_literal_block(std::string_view text) {
  const bool plain_lines = std::ranges::all_of(text, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); });
  return plain_lines && contains(text, "\n") && text.front() != ' ' && text.front() != '\n' &&
         !text.ends_with("\n\n") && !text.ends_with(' ') && !contains(text, " \n");
}

std::string one_line(const Value& value) {
  if (value.is_list()) return "[]";
  if (value.is_map()) return "{}";
  return value.type() == Value::Type::string && is_safe_unquoted(value.text()) ? value.text() : json_scalar(value);
}

bool is_block(const Value& value) { return !value.is_scalar() && !value.empty(); }

// The cursor stands where `value` begins; its further lines start with `indent`.
void write(std::string& out, const Value& value, const std::string& indent) {
  if (value.is_scalar() && !indent.empty() && fits_literal_block(value.text())) {
    out += value.text().ends_with('\n') ? "|\n" : "|-\n";
    for (const auto& line : split(trim_trailing(value.text(), '\n'), "\n")) {
      out.append(line.empty() ? "" : indent).append(line) += '\n';
    }
    return;
  }
  if (!is_block(value)) {
    out.append(one_line(value)) += '\n';
    return;
  }
  std::string_view lead;
  for (const auto& item : value.items()) {
    out.append(std::exchange(lead, indent)) += "- ";
    write(out, item, indent + "  ");
  }
  for (const auto& [key, member] : value.members()) {
    constexpr std::size_t kLongestSimpleKey = 1000;
    const auto name = one_line(key);
    out += std::exchange(lead, indent);
    out += name.size() > kLongestSimpleKey ? join({"? ", name, "\n", indent, ":"}, "") : name + ":";
    const auto inner = member.is_list() ? indent : indent + "  ";
    out += is_block(member) ? "\n" + inner : " ";
    write(out, member, inner);
  }
}

}  // namespace

std::string to_yaml(const Value& value) {
  std::string out;
  write(out, value, "");
  return out;
}

}  // namespace train
