#pragma once

#include <cstdint>
#include <string>

#include "core/base/reporter.hpp"
#include "core/base/text.hpp"
#include "core/os/paths.hpp"
#include "core/os/reach.hpp"

// The files in which people list dependencies, and what else on this machine those files need.
namespace train {

enum class RequirementsKind : std::uint8_t { pip, pyproject, uv_lock, conda };

// Goes by the file's name. Throws for a list that only some other tool reads.
RequirementsKind requirements_kind(const Path& path);

// All are absolute paths.
struct RequirementsReferences {
  // The file itself, and what must keep its position relative to it.
  Strings neighbours;
  // What pip looks for from its working directory.
  Strings from_top;
  // Whether something is installed with -e, and so must stay where it is for as long as it is used.
  bool has_editable = false;
};

// `top` is the folder that stands for pip's working directory. An include that is out of `reach` is listed, but not
// read.
RequirementsReferences references_in_pip_file(const Path& path, const Path& top, const Reach& reach);
RequirementsReferences references_in_pip_lines(const Strings& lines, const Path& top, const Reach& reach);
RequirementsReferences references_in_conda_file(const Path& path, const Reach& reach, Notices& notices);
// For the project in `folder`, whose lock file is `lock`; that is empty if it has none.
RequirementsReferences references_in_uv_project(const Path& folder, const Path& lock, const Reach& reach,
                                                Notices& notices);

}  // namespace train
