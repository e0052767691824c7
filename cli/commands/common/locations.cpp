#include "cli/commands/common/locations.hpp"

#include <fmt/format.h>

#include "cli/flags/common_flags.hpp"
#include "cli/flags/splitting.hpp"
#include "cli/gcloud/global_flags.hpp"
#include "cli/targets/trust.hpp"
#include "core/storage/path_map.hpp"

namespace train::cli {

const Flag kRecursive = toggle_flag(kFoldersGroup, "recursive", "Include subfolders (cp always does)").abbreviated('r');

FlagList storage_flags() { return concatenate({{&kTarget, &kMap, &kRecursive}, login_flags()}); }

std::string mapped_location(const Invocation& invocation, const std::string& location,
                            std::optional<Reach::Links> followed) {
  if (location.empty()) throw usage_error("a location is empty", "is a shell variable unset?");
  if (location == "-") {
    throw usage_error("- does not stand for stdin or stdout here", "name a file; write ./- for one that is called -");
  }

  StringMap map;
  for (const auto& mapping : invocation.flags.items(kMap)) {
    const auto [from, to] = split_mapping(mapping);
    // A local path on the left is one inside the replicas, not on this machine.
    if (is_remote(from)) map[from] = to;
  }
  check_mapped_location(invocation.flags, map, location, followed);
  auto mapped = apply_map(map, location);
  if (mapped != location) invocation.terminal.note(fmt::format("path: {} -> {}", location, mapped));
  return mapped;
}

}  // namespace train::cli
