#include "core/code/rewrite_file.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/encoding.hpp"
#include "core/os/files.hpp"

namespace train {

void rewrite_file(Bundle& bundle, const std::string& name, const TextRewriter& rewrite, Notices& notices) {
  auto& file = bundle.files.at(name);
  if (file.size > kMaxRewrittenBytes) {
    notices.note(fmt::format("{} is larger than 4 MiB, so paths in it are not rewritten", file.path));
    return;
  }

  // Paths can be found in UTF-8 or Latin-1 as it is, so such a file keeps its byte order mark and its line ends.
  const auto bytes = file.content ? *file.content : read_file(file.path);
  const auto conversion = convert_to_utf8(bytes);
  const auto text = conversion.was_converted ? with_unix_line_ends(conversion.text) : bytes;
  const bool is_binary = conversion.failed || text.find('\0') != std::string::npos;
  if (is_binary) return;

  auto rewritten = rewrite(text);
  if (conversion.was_converted) {
    // With nothing to rewrite, there is no reason to change the encoding.
    if (rewritten == text) return;
    notices.note(file.path + " is sent as UTF-8, with its paths rewritten");
  }
  bundle.text_files.push_back(name);
  file.size = rewritten.size();
  file.content = std::move(rewritten);
}

}  // namespace train
