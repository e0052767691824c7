#include "core/document/document.hpp"

#include <algorithm>
#include <utility>

#include "core/base/encoding.hpp"
#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "core/document/fields.hpp"
#include "core/document/json.hpp"
#include "core/document/tree_builder.hpp"
#include "core/document/yaml.hpp"
#include "core/os/files.hpp"

namespace train {

std::string read_text_file(const Path& path, StrayBytes stray_bytes) {
  constexpr std::size_t kMaxBytes = 4 * kMiB;
  const auto file = File::open(path.native() == "-" ? "/dev/stdin" : path, ErrorKind::usage);
  const auto bytes = file.read_up_to(kMaxBytes + 1);
  if (bytes.size() > kMaxBytes) throw usage_error(path.string() + " is larger than the limit of 4 MiB");

  std::string text;
  try {
    text = decode_text(bytes, stray_bytes);
  } catch (const Error& error) {
    throw error.at(path.string());
  }

  // Once split, a line takes many times the memory of its text.
  constexpr std::ptrdiff_t kMaxLines = 1'000'000;
  if (std::ranges::count(text, '\n') > kMaxLines) {
    throw usage_error(path.string() + " has more than the limit of 1000000 lines");
  }
  return text;
}

List parse_documents(const std::string& text, const std::string& origin) {
  // Most JSON is YAML too, but yaml-cpp refuses the "\ud83d\ude00" that Python writes for an emoji.
  auto json = parse_json(text, origin, kMaxDocumentNodes);
  if (!json) return parse_yaml_documents(text, origin);
  List documents;
  if (!json->is_null()) documents.push_back(std::move(*json));
  return documents;
}

Value parse_document(const std::string& text, const std::string& origin) {
  auto documents = parse_documents(text, origin);
  if (documents.size() > 1) {
    throw Field(documents[1], origin).error("a second YAML document starts here", "keep one per file");
  }
  return documents.empty() ? Value() : std::move(documents.front());
}

// yaml-cpp can decode UTF-16 itself, but it reports nothing: it passes on stray bytes, replaces damaged UTF-16, and
// reads a file with CR line ends as one line. So it gets the text that every other file is read as.
Value read_document(const Path& path) { return parse_document(read_text_file(path), path); }

}  // namespace train
