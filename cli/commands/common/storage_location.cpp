#include "cli/commands/common/storage_location.hpp"

#include <fmt/format.h>

#include "cli/flags/flag.hpp"
#include "cli/flags/common_flags.hpp"
#include "core/os/real_clock.hpp"
#include "core/storage/path_map.hpp"

namespace train::cli {

StorageSession::StorageSession(const Call& call)
    : call_(call),
      context_(*transport_, real_clock(), call.terminal,
               {call.is_on(kInstanceMetadata), call.get(kAccount), call.get(kAccessTokenFile), call.get(kImpersonate),
                call.get(kConfiguration), call.get(kBillingProject)}) {}

std::string StorageSession::mapped(const std::string& location) const {
  if (location.empty()) throw usage_error("a location is empty", "is a shell variable unset?");
  if (location == "-")
    throw usage_error("- does not stand for a standard stream here", "name a file; ./- is one called -");
  StringMap map;
  for (const auto& rule : call_.items(find_flag("map")->setting)) {
    const auto [from, to] = split_mapping(rule);
    // A local path in a map is one inside the replicas.
    if (is_remote(from)) map[from] = to;
  }
  auto result = apply_map(map, location);
  if (result != location) call_.terminal.note(fmt::format("path: {} -> {}", location, result));
  return result;
}

}  // namespace train::cli
