#include "cli/targets/target_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "cli/targets/targets.hpp"
#include "cli/targets/yaml_editor.hpp"
#include "core/document/document.hpp"
#include "core/document/yaml.hpp"
#include "core/os/paths.hpp"
#include "core/spec/spec_file.hpp"

namespace train::cli {
namespace {

// Removing the last target leaves `targets:` in the text and `targets: {}` in the document.
Value without_empty_targets(Value document) {
  if (document["targets"].empty()) document.erase("targets");
  return document;
}

bool parses_as(const std::string& text, const Value& expected) {
  try {
    return without_empty_targets(parse_document(text, "")) == without_empty_targets(expected);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

TargetFile::TargetFile(Reporter& reporter) : reporter_(reporter), path_(real_path(user_targets_path())) {
  // The folder is locked, because saving replaces the file.
  make_folders(parent_path(path_));
  lock_ = File::open_with(parent_path(path_), O_RDONLY);
  flock(lock_.descriptor(), LOCK_EX);

  if (path_exists(path_)) original_text_ = read_text_file(path_);
  document_ = parse_document(original_text_, path_);
  if (!original_text_.empty()) lines_ = split(trim_trailing(original_text_, '\n'), "\n");
  if (!document_.has("apiVersion") && !document_.has("api_version")) set({"apiVersion"}, kFileVersion);
}

void TargetFile::set(const Strings& keys, const Value& value) {
  Value* parent = &document_;
  for (std::size_t depth = 0; depth + 1 < keys.size(); ++depth) parent = &parent->slot(keys[depth]);
  if (value.is_null()) {
    parent->erase(keys.back());
  } else {
    parent->set(keys.back(), value);
  }
  edit_yaml_lines(lines_, keys, value);
}

void TargetFile::save() {
  const auto edited = join(lines_, "\n") + "\n";
  if (parses_as(edited, document_)) {
    write_file_atomically(path_, edited);
    return;
  }

  // The file uses flow style, anchors or JSON, which cannot be edited line by line.
  const bool may_lose_something = contains(original_text_, "#") || contains(original_text_, "&");
  if (may_lose_something) {
    write_file_atomically(path_ + ".bak", original_text_);
    reporter_.warn(
        fmt::format("{0} was rewritten without its comments and anchors; the old text is in {0}.bak", path_));
  }
  write_file_atomically(path_, to_yaml(document_));
}

}  // namespace train::cli
