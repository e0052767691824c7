#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/base/text.hpp"
#include "core/os/terminal_mode.hpp"

namespace train::cli {

// Erases from the cursor to the end of the screen.
inline constexpr std::string_view kEraseBelow = "\r\x1b[J";

// The start of `line` that fills at most `columns`. Its colours take no room.
std::string cut_to_width(std::string_view line, std::size_t columns);

// What draws `lines` from the cursor on, and puts the cursor back. No line wraps. With the cursor at their start,
// kEraseBelow removes them all, also after a terminal that was made narrower has wrapped them.
std::string draw_live_lines(const Strings& lines, WindowSize size);

}  // namespace train::cli
