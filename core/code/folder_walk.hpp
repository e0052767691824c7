#pragma once

#include <string>
#include <string_view>

#include "core/base/reporter.hpp"
#include "core/base/text.hpp"
#include "core/code/code_files.hpp"
#include "core/os/paths.hpp"

namespace train {

struct WalkOptions {
  // If this is not empty, the other entries directly in the folder are skipped.
  Strings only;
  // Whether Python modules and packages are sent although git or gcloud would leave them out.
  bool keeps_modules = false;
};

// Adds the files of `folder` under the name `prefix`, honouring ignore files and leaving out what should not
// leave this machine. Symbolic links are followed as long as they stay in the project.
void add_folder(CodeFiles& files, const Path& folder, const std::string& prefix, Notices& notices,
                const WalkOptions& options = {});

// A file that the user named, which no rule leaves out. `flag` names it in errors.
CodeFile named_file(const std::string& path, std::string_view flag);

}  // namespace train
