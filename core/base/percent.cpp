#include "core/base/percent.hpp"

#include <fmt/format.h>

#include <charconv>

#include "core/base/text.hpp"

namespace train {

std::string url_encode(std::string_view text, std::string_view keep) {
  std::string encoded;
  for (const char c : text) {
    if (only_alnum_or({&c, 1}, "-._~") || keep.find(c) != std::string_view::npos) {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

std::string url_decode(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const bool escape = text[at] == '%' && at + 2 < text.size() &&
                        std::from_chars(&text[at + 1], &text[at + 1] + 2, byte, 16).ptr == &text[at + 1] + 2;
    decoded += escape ? static_cast<char>(byte) : text[at];
    at += escape ? 2 : 0;
  }
  return decoded;
}

}  // namespace train
