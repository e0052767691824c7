#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/base/text.hpp"

// Output that draws over itself, as a progress bar does.
namespace train {

// Whether the text of a line goes back to draw again. The carriage return of a CRLF does not, and a single one between
// two texts is taken to be data.
bool is_redrawn(std::string_view text);

// The few rows of a terminal that a program is still drawing on. A frame replaces the one before it, whatever their
// lengths. Colours stay in the text, and so do sequences that have nothing to do with redrawing.
class RedrawnRows {
 public:
  // `text` has no newline.
  void write(std::string_view text);
  // Returns the rows that are final now: all of them if the cursor was on the last, and otherwise none.
  Strings end_line();

  // Those that are not blank.
  [[nodiscard]] Strings rows() const;
  // Whether nothing is left of earlier text.
  [[nodiscard]] bool is_clear() const { return rows_.size() == 1 && rows_.front().empty(); }
  [[nodiscard]] std::size_t size_of_current_row() const { return rows_[cursor_].size(); }

 private:
  // Returns false for a sequence that is to stay in the text.
  bool obey(std::string_view sequence);
  void draw(std::string_view text);
  void move_up(std::size_t count);

  Strings rows_{""};
  std::size_t cursor_ = 0;
  // Both take effect only when more is drawn, since a terminal erases nothing until then.
  bool is_at_start_ = false;
  std::size_t backspaces_ = 0;
};

// What a terminal is left showing of one line. An ordinary line is returned as it is.
std::string last_frame(std::string_view line);

// The length of the control sequence "ESC [ ... LETTER" that `text` starts with, or 0.
std::size_t control_sequence_size(std::string_view text);

}  // namespace train
