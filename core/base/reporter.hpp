#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace train {

// Where progress and warnings go. Safe to call from any thread.
class Reporter {
 public:
  virtual ~Reporter() = default;
  virtual void debug(std::string_view message) = 0;
  virtual void note(std::string_view message) = 0;
  virtual void warn(std::string_view message) = 0;
};

// Messages for the user, collected by code that does not print. A repeated message is reported once.
class Notices {
 public:
  void note(std::string message);
  void warn(std::string message);
  // For a setting that will have no effect.
  void ignored(std::string message);

  void add_all(const Notices& others);
  // Reports and forgets them. With `strict`, an ignored setting is an error.
  void flush(Reporter& reporter, bool strict);

 private:
  enum class Kind { note, warning, ignored };
  struct Entry {
    Kind kind;
    std::string message;
  };

  void add(Entry entry);

  std::vector<Entry> entries_;
};

}  // namespace train
