#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/reporter.hpp"
#include "core/base/text.hpp"
#include "core/code/code_files.hpp"
#include "core/os/paths.hpp"
#include "core/os/reach.hpp"

namespace train {

// Patterns are in the syntax of .gitignore, start with a slash, and match files.
struct WalkOptions {
  // If there are any, the files that they do not match are skipped.
  Strings only;
  // A folder to skip, by its path in the one that is walked.
  std::string except;
  // What is sent although git or gcloud would leave it out.
  Strings despite_git;
  // Whether Python modules and packages are sent although git or gcloud would leave them out.
  bool keeps_modules = false;
  // Where symbolic links may lead. By default, the project around the folder.
  std::optional<Reach> reach;
};

// Adds the files of `folder` under the name `prefix`, honouring ignore files and leaving out what should not
// leave this machine. Symbolic links are followed as long as they stay within reach.
void add_folder(CodeFiles& files, const Path& folder, const std::string& prefix, Notices& notices,
                const WalkOptions& options = {});

// Throws if `path` is no folder. `flag` names it in the error.
void require_folder(const std::string& path, std::string_view flag);

// A file that the user named, which no rule leaves out. `flag` names it in errors.
CodeFile named_file(const std::string& path, std::string_view flag);

}  // namespace train
