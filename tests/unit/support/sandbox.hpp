#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/text.hpp"

namespace train {

// An empty folder that is the current folder and $HOME, with no other environment variable but PATH. That is the
// folder's own bin/, so that no test can start a cloud's real tools.
// Everything is put back when it is destroyed.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  [[nodiscard]] const std::string& path() const { return path_; }
  // Creates the parent folders too. Returns the file's absolute path.
  std::string write(const std::string& name, std::string_view content) const;
  void set_variable(const std::string& name, const std::string& value) const;

 private:
  std::string path_;
  std::string old_folder_;
  StringMap old_environment_;
};

}  // namespace train
