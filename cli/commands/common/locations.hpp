#pragma once

#include <optional>
#include <string>

#include "cli/commands/common/invocation.hpp"
#include "core/os/reach.hpp"
#include "core/submit/session.hpp"

// For commands that read and write storage.
namespace train::cli {

extern const Flag kRecursive;

// --map, --recursive, and the flags that reach a job or a cluster's volume.
FlagList storage_flags();

// Turns a command's operands into locations that the stores can open for as long as this lives.
class Locations {
 public:
  // `invocation` must outlive this.
  explicit Locations(Invocation& invocation);

  // An operand that names a file or folder, after job:// or --map. Says so if either changes it.
  // `followed` are the symbolic links below it that the command would follow.
  std::string resolve(const std::string& operand, std::optional<Reach::Links> followed);

 private:
  Session& session();

  Invocation& invocation_;
  // Only if an operand needs a backend.
  std::optional<Session> session_;
};

}  // namespace train::cli
