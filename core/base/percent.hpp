#pragma once

#include <string>
#include <string_view>

namespace train {

// Percent-encodes all but letters, digits, "-._~" and the characters of `keep`.
std::string url_encode(std::string_view text, std::string_view keep = {});
// A "%" that is not followed by two hex digits stays as it is, and so does "+".
std::string url_decode(std::string_view text);

}  // namespace train
