#include "cli/targets/yaml_editor.hpp"

#include "core/document/yaml.hpp"

namespace train::cli {
namespace {

// The lines [begin, end) of a block map or of one of its entries, and the indentation of its keys.
struct Block {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t indent = 0;
};

std::size_t indent_of(const std::string& line) { return line.find_first_not_of(' '); }

bool has_content(const std::string& line) {
  const auto text = trim(line);
  return !text.empty() && !text.starts_with('#');
}

bool starts_with_key(const std::string& line, const std::string& key) {
  const auto name = trim(cut(line, ":").first);
  return name == key || name == '"' + key + '"' || name == "'" + key + "'";
}

// After the last line with content that belongs to the entry. Comments below it belong to the next entry.
std::size_t end_of_entry(const Strings& lines, const Block& map, std::size_t key_line) {
  auto end = key_line + 1;
  for (auto next = end; next < map.end; ++next) {
    if (!has_content(lines[next])) continue;
    // A list may be indented no further than its key.
    const bool belongs = indent_of(lines[next]) > map.indent || trim(lines[next]).starts_with("- ");
    if (!belongs) break;
    end = next + 1;
  }
  return end;
}

// An empty block at the map's end if there is no such key.
Block find_entry(const Strings& lines, const Block& map, const std::string& key) {
  for (auto line = map.begin; line < map.end; ++line) {
    if (indent_of(lines[line]) == map.indent && starts_with_key(lines[line], key)) {
      return {.begin = line, .end = end_of_entry(lines, map, line), .indent = map.indent};
    }
  }
  return {.begin = map.end, .end = map.end, .indent = map.indent};
}

// The map under an entry that has more than its key's line.
Block nested_map(const Strings& lines, const Block& entry) {
  auto first = entry.begin + 1;
  while (!has_content(lines[first])) ++first;
  return {.begin = first, .end = entry.end, .indent = indent_of(lines[first])};
}

Strings entry_lines(const Strings& keys, Value value, std::size_t indent) {
  if (value.is_null()) return {};
  for (auto key = keys.rbegin(); key != keys.rend(); ++key) value = Map{{*key, value}};

  auto lines = split(trim_trailing(to_yaml(value), '\n'), "\n");
  for (auto& line : lines) line.insert(0, indent, ' ');
  return lines;
}

}  // namespace

void edit_yaml_lines(Strings& lines, Strings keys, Value value) {
  // Go down as far as the file has maps for the keys. The remaining keys are written along with the value.
  auto entry = find_entry(lines, {.end = lines.size()}, keys.front());
  while (keys.size() > 1 && entry.end > entry.begin + 1) {
    keys.erase(keys.begin());
    entry = find_entry(lines, nested_map(lines, entry), keys.front());
  }

  const auto replacement = entry_lines(keys, std::move(value), entry.indent);
  const auto gap = lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(entry.begin),
                               lines.begin() + static_cast<std::ptrdiff_t>(entry.end));
  lines.insert(gap, replacement.begin(), replacement.end());
}

}  // namespace train::cli
