#include <algorithm>

#include "core/document/json.hpp"
#include "core/document/yaml.hpp"

// Not yaml-cpp's emitter, because its output does not always read back. Even in double quotes, version 0.7 writes DEL
// and U+2028 unescaped, which YAML 1.1 refuses or takes for a line break, and it turns U+FFFE into U+FFFD.
namespace train {
namespace {

// A key that is longer must be introduced by "? ". YAML's own limit is 1,024 characters.
constexpr std::size_t kMaxSimpleKeyLength = 1000;

// A word, a path or a flag. Any other start could be a number, a date or an indicator.
bool starts_like_word(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.empty() || (!is_alpha(text.front()) && text.front() != '/')) return false;

  // Some parsers read "e5" as a number.
  const bool looks_like_exponent = (text.front() == 'e' || text.front() == 'E') && text.size() > 1 &&
                                   text.find_first_not_of("0123456789+-", 1) == std::string_view::npos;
  return !looks_like_exponent;
}

// A boolean or null to YAML 1.1.
bool is_keyword(std::string_view text) {
  if (text.size() > std::string_view("false").size()) return false;
  const auto word = lower(text);
  return to_boolean(word).has_value() || word == "y" || word == "n" || word == "null";
}

bool is_safe_unquoted(std::string_view text) {
  return starts_like_word(text) && only_alnum_or(text, "_-./:,=@+") && !text.ends_with(':') && !is_keyword(text);
}

// Whether `text` can be written after "|": several lines of ASCII, with no white space that would need an indicator
// or be invisible at the end of a line.
bool fits_literal_block(std::string_view text) {
  if (!contains(text, "\n")) return false;
  const bool is_plain_ascii = std::ranges::all_of(text, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); });
  const bool starts_blank = text.starts_with(' ') || text.starts_with('\n');
  const bool has_trailing_blanks = text.ends_with("\n\n") || text.ends_with(' ') || contains(text, " \n");
  return is_plain_ascii && !starts_blank && !has_trailing_blanks;
}

// A scalar, or an empty list or map. YAML reads their JSON form as the same value.
std::string inline_form(const Value& value) {
  const bool is_bare = value.type() == Value::Type::string && is_safe_unquoted(value.text());
  return is_bare ? value.text() : to_canonical_json(value);
}

bool is_block_collection(const Value& value) { return !value.is_scalar() && !value.empty(); }

// In all the functions below, `out` ends where the node begins, and the node's further lines start with `indent`.
void write_node(std::string& out, const Value& value, const std::string& indent);

void write_literal_block(std::string& out, const std::string& text, const std::string& indent) {
  out += text.ends_with('\n') ? "|\n" : "|-\n";
  for (const auto& line : split(trim_trailing(text, '\n'), "\n")) {
    if (!line.empty()) out += indent;
    out += line;
    out += '\n';
  }
}

void write_list(std::string& out, const List& items, const std::string& indent) {
  for (const auto& item : items) {
    if (&item != &items.front()) out += indent;
    out += "- ";
    write_node(out, item, indent + "  ");
  }
}

void write_map(std::string& out, const Map& members, const std::string& indent) {
  for (const auto& member : members) {
    if (&member != &members.front()) out += indent;
    const auto key = is_safe_unquoted(member.first) ? member.first : to_canonical_json(member.first);
    if (key.size() > kMaxSimpleKeyLength) {
      out += "? " + key + "\n" + indent + ":";
    } else {
      out += key;
      out += ':';
    }

    // A list's dashes line up with its key, as kubectl prints them.
    const auto& value = member.second;
    const auto value_indent = value.is_list() ? indent : indent + "  ";
    out += is_block_collection(value) ? "\n" + value_indent : " ";
    write_node(out, value, value_indent);
  }
}

void write_node(std::string& out, const Value& value, const std::string& indent) {
  if (!indent.empty() && fits_literal_block(value.text())) {
    write_literal_block(out, value.text(), indent);
  } else if (!is_block_collection(value)) {
    out += inline_form(value);
    out += '\n';
  } else if (value.is_list()) {
    write_list(out, value.items(), indent);
  } else {
    write_map(out, value.members(), indent);
  }
}

}  // namespace

std::string to_yaml(const Value& value) {
  std::string out;
  write_node(out, value, "");
  return out;
}

}  // namespace train
