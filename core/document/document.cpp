#include "core/document/document.hpp"

#include "core/base/error.hpp"
#include "core/base/unicode.hpp"
#include "core/document/json.hpp"
#include "core/document/tree_builder.hpp"
#include "core/document/yaml.hpp"
#include "core/os/files.hpp"

namespace train {

std::string read_text_file(const std::string& path) {
  constexpr std::size_t kMaxBytes = std::size_t{4} << 20U;
  const auto bytes = File::open(path == "-" ? "/dev/stdin" : path, ErrorKind::usage).read_up_to(kMaxBytes + 1);
  if (bytes.size() > kMaxBytes) throw usage_error(path + " is larger than the limit of 4 MiB");
  try {
    return decode_text(bytes);
  } catch (const Error& error) {
    throw error.at(path);
  }
}

Value parse_document(const std::string& text, const std::string& origin) {
  if (auto json = parse_json(text, origin, kMaxDocumentNodes)) return std::move(*json);
  return parse_yaml(text, origin);
}

Value read_document(const std::string& path) { return parse_document(read_text_file(path), path); }

}  // namespace train
