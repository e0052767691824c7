#include "cli/commands/common/locations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/registry.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/flags/splitting.hpp"
#include "cli/job/job_flags.hpp"
#include "cli/targets/trust.hpp"
#include "core/storage/listing.hpp"
#include "core/storage/path_map.hpp"
#include "core/submit/job_uri.hpp"

namespace train::cli {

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

void choose_backend_for_volume(Invocation& invocation, const std::string& location) {
  if (invocation.backend.empty() && is_in_cluster_volume(location)) {
    invocation.backend = default_volume_backend(location).info().name;
  }
}

const Flag kRecursive = toggle_flag(kFoldersGroup, "recursive", "Include subfolders (cp always does)").abbreviated('r');

FlagList storage_flags() { return concatenate({{&kMap, &kRecursive, &job_flag("image")}, connection_flags()}); }

Locations::Locations(Invocation& invocation) : invocation_(invocation) {
  // A job is looked for where `status` would look.
  const auto names_job = [](const std::string& operand) { return parse_job_uri(operand).has_value(); };
  if (invocation.backend.empty() && std::ranges::any_of(invocation.operands, names_job)) {
    invocation.set_destination(choose_destination_to_search(invocation.command_line, invocation.flag_table));
  }
}

std::string Locations::resolve(const std::string& operand, std::optional<Reach::Links> followed) {
  if (const auto uri = parse_job_uri(operand)) {
    auto location = locate_in_job_dir(*uri, require_job(invocation_, session(), uri->job));
    invocation_.terminal.note(fmt::format("path: {} -> {}", operand, location));
    return location;
  }

  auto location = mapped_location(invocation_, operand, followed);
  choose_backend_for_volume(invocation_, location);
  if (is_in_cluster_volume(location)) session();
  return location;
}

Session& Locations::session() {
  if (!session_) return session_.emplace(open_session(invocation_));
  return *session_;
}

}  // namespace train::cli
