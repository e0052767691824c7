#pragma once

#include <map>
#include <string>
#include <string_view>

#include "cli/output/terminal.hpp"
#include "core/base/clock.hpp"
#include "core/base/redrawn_text.hpp"

namespace train::cli {

// Shows the lines that replicas have not ended. On a terminal they are redrawn below all other output. In a file, a
// progress bar gets a line now and then, and other text is written as it comes.
//
// All text that it is given has been redacted. `start` is what goes in front of a replica's line.
class UnfinishedLines {
 public:
  // `terminal` and `clock` must outlive this.
  UnfinishedLines(Terminal& terminal, Stream stream, const Clock& clock);
  UnfinishedLines(const UnfinishedLines&) = delete;
  UnfinishedLines& operator=(const UnfinishedLines&) = delete;
  ~UnfinishedLines();

  void preview(std::string_view replica, std::string start, std::string text);

  // Whether the replica's line, or this part of it, draws a progress bar.
  [[nodiscard]] bool is_bar(std::string_view replica, std::string_view text) const;
  // Takes such a line or part. Returns what is to be printed for it.
  std::string draw_bar(std::string_view replica, std::string start, std::string_view text, bool continues);

  // Whether the start of the replica's line is in the file already.
  [[nodiscard]] bool is_partly_written(std::string_view replica) const;
  // Writes the rest of that line. False if it has to be printed from its start, since other output came in between.
  bool complete(std::string_view replica, std::string_view text);
  // The replica's line is printed as any other.
  void forget(std::string_view replica);

  // Writes `finished_lines`, and then what is due of the unfinished ones.
  void print(std::string_view finished_lines);
  // The same, and leaves the unfinished ones as they are now.
  void print_last(std::string_view finished_lines);

 private:
  struct Line {
    // What earlier lines and parts have left for the bar to draw over.
    RedrawnRows drawn;
    std::string start;
    std::string preview;
    // The rows that show both of them.
    Strings rows;
    bool is_bar = false;

    // These are for a file.
    Strings written_rows;
    Deadline next_write;
  };

  Line& line_of(std::string_view replica);
  static void update_rows(Line& line);
  [[nodiscard]] std::string shown(const Line& line, const std::string& row) const;
  [[nodiscard]] std::string as_lines(const Line& line, const Strings& rows) const;
  bool extend_open_line(std::string_view replica, std::string_view text, std::string_view ending);
  void write_to_file(const std::string& replica, Line& line, bool is_last);

  Terminal& terminal_;
  Stream stream_;
  const Clock& clock_;
  bool on_terminal_;
  bool redraws_;
  std::map<std::string, Line, std::less<>> lines_;
  // Whose line was last written without a newline.
  std::string open_replica_;
};

}  // namespace train::cli
