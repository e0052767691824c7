#include "core/base/encoding.hpp"

#include <fmt/format.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <cstdint>
#include <memory>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace train {
namespace {

constexpr const char* kEncodingHint = "save the file as UTF-8";

bool is_text(std::string_view line, StrayBytes stray_bytes) {
  const bool has_nul = line.find('\0') != std::string_view::npos;
  return !has_nul && (stray_bytes == StrayBytes::keep || is_utf8(line));
}

}  // namespace

Utf8Conversion convert_to_utf8(std::string_view bytes) {
  if (bytes.empty()) return {};

  // Each ICU call does nothing once `status` holds an error, so one check at the end covers them all.
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark_size = 0;
  const char* encoding =
      ucnv_detectUnicodeSignature(bytes.data(), static_cast<std::int32_t>(bytes.size()), &mark_size, &status);
  bytes.remove_prefix(static_cast<std::size_t>(mark_size));
  if (encoding == nullptr || std::string_view(encoding) == "UTF-8") {
    return {.text = std::string(bytes), .had_byte_order_mark = encoding != nullptr};
  }

  const std::unique_ptr<UConverter, decltype(&ucnv_close)> converter(ucnv_open(encoding, &status), ucnv_close);
  // By default ICU would replace damaged input with U+FFFD in silence.
  ucnv_setToUCallBack(converter.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  std::string text(bytes.size() * U8_MAX_LENGTH, '\0');
  const auto size = ucnv_toAlgorithmic(UCNV_UTF8, converter.get(), text.data(), static_cast<std::int32_t>(text.size()),
                                       bytes.data(), static_cast<std::int32_t>(bytes.size()), &status);
  const bool failed = U_FAILURE(status);
  text.resize(failed ? 0 : static_cast<std::size_t>(size));
  return {.text = std::move(text), .had_byte_order_mark = true, .was_converted = true, .failed = failed};
}

std::string with_unix_line_ends(std::string_view text) {
  auto result = replace_all(text, "\r\n", "\n");
  std::ranges::replace(result, '\r', '\n');
  return result;
}

std::string decode_text(std::string_view bytes, StrayBytes stray_bytes) {
  const auto conversion = convert_to_utf8(bytes);
  if (conversion.failed) throw usage_error("the file is not valid text: it is damaged or cut short", kEncodingHint);

  auto text = with_unix_line_ends(conversion.text);
  std::string_view rest = text;
  for (int line_number = 1; !rest.empty(); ++line_number) {
    const auto line = rest.substr(0, rest.find('\n'));
    if (!is_text(line, stray_bytes)) {
      throw usage_error(fmt::format("line {} is not UTF-8 text", line_number), kEncodingHint);
    }
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return text;
}

}  // namespace train
