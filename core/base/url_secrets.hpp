#pragma once

#include <cstddef>
#include <string_view>

#include "core/base/text_range.hpp"

// The parts of URLs that grant access, in text of any kind.
namespace train {

// The values of query parameters such as "sig", "X-Amz-Signature" and "access_token".
TextRanges find_url_signatures(std::string_view text);
// The password of each scheme://user:password@host.
TextRanges find_url_passwords(std::string_view text);

// Where the last bytes of `text` begin that more text could make the start of a URL.
std::size_t find_unfinished_scheme(std::string_view text);
// The start of the word that a cut at `position` would divide, if that may be a URL, or else `position`.
std::size_t start_of_url_at(std::string_view text, std::size_t position);

}  // namespace train
