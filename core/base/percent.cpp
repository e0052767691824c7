#include "core/base/percent.hpp"

#include <curl/curl.h>

#include <memory>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace train {
namespace {

using CurlString = std::unique_ptr<char, decltype(&curl_free)>;

std::string encode_all(std::string_view text) {
  // curl takes a length of 0 to mean a NUL-terminated string.
  if (text.empty()) return {};
  const CurlString encoded(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  if (!encoded) throw usage_error("the text is too long for a URL");
  return encoded.get();
}

}  // namespace

std::string url_encode(std::string_view text, std::string_view keep) {
  auto encoded = encode_all(text);
  for (const char& kept : keep) {
    const std::string_view character(&kept, 1);
    if (contains(text, character)) encoded = replace_all(encoded, encode_all(character), character);
  }
  return encoded;
}

std::string url_decode(std::string_view text) {
  if (text.empty()) return {};
  int size = 0;
  const CurlString decoded(curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size), curl_free);
  if (!decoded) throw usage_error("the text is too long for a URL");
  return {decoded.get(), static_cast<std::size_t>(size)};
}

}  // namespace train
