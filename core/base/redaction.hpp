#pragma once

#include <string>
#include <string_view>

namespace train {

constexpr std::string_view kMask = "***";

// From now on `redact` hides this value. One list serves the process, so that no path to the terminal can miss it.
// A value under six characters is not hidden: it would match ordinary text.
void register_secret(std::string_view value);
// Registers the signatures of the presigned URLs in `text`, so that they stay hidden when a URL is cut or encoded.
void register_signatures(std::string text);

// Hides registered secrets, and the signatures and passwords in URLs.
std::string redact(std::string_view text);

}  // namespace train
