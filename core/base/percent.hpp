#pragma once

#include <string>
#include <string_view>

namespace train {

// Percent-encodes all but letters, digits, "-._~" and the characters of `keep`.
std::string url_encode(std::string_view text, std::string_view keep = {});
std::string url_decode(std::string_view text);

}  // namespace train
