#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/clock.hpp"

namespace train::local {

// The text of one entry of the log: a line, a piece of one that ends in kSoftBreak, or a part of a very long one.
struct LinePart {
  std::string text;
  // For each part of a very long line but the last.
  bool continues = false;
};

// Cuts one replica's output into the entries of the log, and masks its secrets. No secret spans two entries.
class OutputSplitter {
 public:
  // How long an unfinished line waits. So however fast a progress bar is redrawn, it adds two entries a second.
  static constexpr Milliseconds kMaxDelay{500};

  // `clock` must outlive this.
  explicit OutputSplitter(const Clock& clock) : clock_(&clock) {}

  // The lines that `bytes` completes.
  std::vector<LinePart> feed(std::string_view bytes);
  // What there is of the unfinished line, if that has waited for kMaxDelay.
  std::vector<LinePart> take_overdue();
  // A last line that has no newline.
  std::vector<LinePart> finish();

 private:
  std::string take_start(std::size_t length);
  LinePart end_line();

  const Clock* clock_;
  // The rest of the unfinished line.
  std::string pending_;
  // Whether its start has been passed on.
  bool has_open_line_ = false;
  // Nothing while `pending_` has only what had to be held back.
  std::optional<Deadline> due_;
};

}  // namespace train::local
