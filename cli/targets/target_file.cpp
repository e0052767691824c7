#include "cli/targets/target_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "cli/targets/targets.hpp"
#include "core/document/document.hpp"
#include "core/document/yaml.hpp"
#include "core/os/paths.hpp"
#include "core/spec/spec_file.hpp"

namespace train::cli {
namespace {

// The lines of one block map.
struct Block {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t indent = 0;
};

std::size_t indent_of(const std::string& line) { return line.find_first_not_of(' '); }
bool has_content(const std::string& line) { return !trim(line).empty() && !trim(line).starts_with('#'); }

// The entry's own line and those below it. An empty block at the map's end if there is no such key.
Block find_entry(const Strings& lines, const Block& map, const std::string& key) {
  for (auto at = map.begin; at < map.end; ++at) {
    const auto name = trim(split(lines[at], ":")[0]);
    if (indent_of(lines[at]) != map.indent || !contains({key, '"' + key + '"', "'" + key + "'"}, name)) continue;
    Block entry{at, at + 1, map.indent};
    for (auto next = at + 1; next < map.end; ++next) {
      if (!has_content(lines[next])) continue;
      if (indent_of(lines[next]) <= map.indent && !trim(lines[next]).starts_with("- ")) break;
      entry.end = next + 1;
    }
    return entry;
  }
  return {map.end, map.end, map.indent};
}

void edit_lines(Strings& lines, Block map, Strings keys, Value value) {
  auto entry = find_entry(lines, map, keys[0]);
  while (keys.size() > 1 && entry.end > entry.begin + 1) {
    auto first = entry.begin + 1;
    while (!has_content(lines[first])) ++first;
    keys.erase(keys.begin());
    entry = find_entry(lines, {first, entry.end, indent_of(lines[first])}, keys[0]);
  }
  Strings fresh;
  if (!value.is_null()) {
    for (auto key = keys.rbegin(); key != keys.rend(); ++key) value = Map{{*key, value}};
    fresh = split(trim_trailing(to_yaml(value), '\n'), "\n");
  }
  for (auto& line : fresh) line.insert(0, entry.indent, ' ');
  const auto at = lines.erase(lines.begin() + static_cast<std::ptrdiff_t>(entry.begin),
                              lines.begin() + static_cast<std::ptrdiff_t>(entry.end));
  lines.insert(at, fresh.begin(), fresh.end());
}

bool reads_as(const std::string& text, Value expected) {
  try {
    auto found = parse_document(text, "");
    for (auto* document : {&found, &expected}) {
      if ((*document)["targets"].empty()) document->erase("targets");
    }
    return found == expected;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

TargetFile::TargetFile(Reporter& reporter) : reporter_(reporter), path_(real_path(user_targets_path())) {
  make_folders(parent_path(path_));
  lock_ = File::open_with(parent_path(path_), O_RDONLY);
  flock(lock_.descriptor(), LOCK_EX);
  if (path_exists(path_)) original_ = read_text_file(path_);
  document_ = parse_document(original_, path_);
  if (!original_.empty()) lines_ = split(trim_trailing(original_, '\n'), "\n");
  if (!document_.has("apiVersion") && !document_.has("api_version")) set({"apiVersion"}, kFileVersion);
}

void TargetFile::set(const Strings& keys, const Value& value) {
  auto* parent = &document_;
  for (std::size_t depth = 0; depth + 1 < keys.size(); ++depth) parent = &parent->slot(keys[depth]);
  if (value.is_null()) {
    parent->erase(keys.back());
  } else {
    parent->set(keys.back(), value);
  }
  edit_lines(lines_, {0, lines_.size(), 0}, keys, value);
}

void TargetFile::save() {
  auto text = join(lines_, "\n") + "\n";
  if (!reads_as(text, document_)) {  // flow style, anchors or JSON
    text = to_yaml(document_);
    if (contains(original_, "#") || contains(original_, "&")) {
      write_file_atomically(path_ + ".bak", original_);
      reporter_.warn(
          fmt::format("{0} was written anew, without its comments and anchors; the old text is in {0}.bak", path_));
    }
  }
  write_file_atomically(path_, text);
}

}  // namespace train::cli
