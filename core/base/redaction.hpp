#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace train {

constexpr std::string_view kMask = "***";

// From now on `redact` hides this value, escaped or not, and each of its lines. One list serves the process, so that
// no path to the terminal can miss it. A value under six characters is not hidden: it would match ordinary text.
void register_secret(std::string_view value);
// Registers the signatures of the presigned URLs in `text`, so that they stay hidden when a URL is cut or encoded.
void register_signatures(std::string_view text);

// Hides registered secrets, and the signatures and passwords in URLs.
std::string redact(std::string_view text);

// Whether `text` has a URL whose signature or password `redact` has hidden.
bool has_masked_url(std::string_view text);

// For the start of a line that is too long to keep: the length of the prefix that can be redacted by itself, because no
// secret, URL or character spans its end, whatever follows `text`. The rest belongs in front of the next piece.
// That rest is at most 512 KiB, so the result is 0 only for a shorter text.
std::size_t safe_cut(std::string_view text);

// Like safe_cut, for a line that is shown before it has ended, such as a progress bar. It holds back no ordinary last
// word: only what may be the start of a secret, and an unfinished URL or character.
std::size_t cut_at_pause(std::string_view text);

}  // namespace train
