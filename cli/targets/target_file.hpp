#pragma once

#include <string>

#include "core/base/reporter.hpp"
#include "core/document/value.hpp"
#include "core/os/files.hpp"

namespace train::cli {

// Edits the user's target file, and keeps its comments. Other writers wait for as long as this lives.
class TargetFile {
 public:
  explicit TargetFile(Reporter& reporter);

  // With the changes so far.
  [[nodiscard]] const Value& document() const { return document_; }
  // Null removes the entry.
  void set(const Strings& keys, const Value& value);
  void save();

 private:
  Reporter& reporter_;
  std::string path_;
  File lock_;
  std::string original_text_;
  // Every change is made to both. `save` checks the lines against the document.
  Strings lines_;
  Value document_;
};

}  // namespace train::cli
