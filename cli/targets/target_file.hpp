#pragma once

#include <string>

#include "core/base/reporter.hpp"
#include "core/document/value.hpp"
#include "core/os/files.hpp"

namespace train::cli {

// Changes the user's target file and leaves its other lines, comments too, as they are.
// Other writers wait for as long as this lives.
class TargetFile {
 public:
  explicit TargetFile(Reporter& reporter);

  [[nodiscard]] const Value& document() const { return document_; }
  // Null removes the entry.
  void set(const Strings& keys, const Value& value);
  void save();

 private:
  Reporter& reporter_;
  std::string path_;
  File lock_;
  std::string original_;
  Strings lines_;
  Value document_;
};

}  // namespace train::cli
