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

// `location` after --map. Says so if that changes it.
// `followed` are the symbolic links below it that the command would follow.
std::string mapped_location(const Invocation& invocation, const std::string& location,
                            std::optional<Reach::Links> followed);

// If no backend is chosen and `location` is in a cluster's volume, chooses the one that reaches it.
void choose_backend_for_volume(Invocation& invocation, const std::string& location);

// Turns a command's operands into locations that the stores can open for as long as this lives.
class Locations {
 public:
  // `invocation` must outlive this.
  explicit Locations(Invocation& invocation);

  // An operand that names a file or folder, after job:// or as `mapped_location` gives it.
  std::string resolve(const std::string& operand, std::optional<Reach::Links> followed);

 private:
  Session& session();

  Invocation& invocation_;
  // Only if an operand needs a backend.
  std::optional<Session> session_;
};

}  // namespace train::cli
