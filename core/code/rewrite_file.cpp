#include "core/code/rewrite_file.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/unicode.hpp"
#include "core/os/files.hpp"

namespace train {

void rewrite_file(Bundle& bundle, const std::string& name, const TextRewriter& rewrite, Notices& notices) {
  auto& file = bundle.files.at(name);
  if (file.size > 4 * kMiB) {
    notices.note(fmt::format("{} is larger than 4 MiB, so paths in it are not rewritten", file.path));
    return;
  }
  auto text = read_file(file.path);
  const bool is_utf16 = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  try {
    if (is_utf16) text = decode_text(text);
  } catch (const Error&) {
    return;  // it only starts like text
  }
  if (contains(text, std::string_view("\0", 1))) return;
  auto rewritten = rewrite(text);
  if (is_utf16 && rewritten == text) return;
  if (is_utf16) notices.note(file.path + " is sent as UTF-8, with its paths rewritten");
  bundle.text_files.push_back(name);
  file.size = rewritten.size();
  file.content = std::move(rewritten);
}

}  // namespace train
