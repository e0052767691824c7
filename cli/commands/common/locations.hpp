#pragma once

#include <string>

#include "cli/commands/common/invocation.hpp"
#include "core/os/reach.hpp"

// For commands that read and write storage.
namespace train::cli {

extern const Flag kRecursive;

// --target, --map, --recursive and the credentials.
FlagList storage_flags();

// An operand that names a file or folder, after --map. Says so if the map changes it.
// `followed` are the symbolic links below it that the command would follow.
std::string mapped_location(const Invocation& invocation, const std::string& location,
                            std::optional<Reach::Links> followed);

}  // namespace train::cli
