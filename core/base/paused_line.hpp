#pragma once

#include <cstddef>
#include <string_view>

namespace train {

// Like safe_cut, for a line that is shown before it has ended, such as a progress bar. It holds back no ordinary last
// word: only what may be the start of a secret, and an unfinished URL or character.
std::size_t cut_at_pause(std::string_view text);

}  // namespace train
