#include "backends/common/command_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "backends/common/replica_states.hpp"
#include "core/base/error.hpp"
#include "core/catalog/machines.hpp"
#include "core/launcher/launcher.hpp"
#include "core/storage/path_map.hpp"

namespace train {
namespace {

bool run_the_same(const JobSpec& spec, RoleKind a, RoleKind b) {
  return program_of(spec, a) == program_of(spec, b) && args_of(spec, a) == args_of(spec, b) &&
         role_variables(spec, a) == role_variables(spec, b);
}

// GPUs count most, then memory, then CPUs.
bool is_larger(const Size& a, const Size& b) {
  const auto a_resources = machine_resources(a);
  const auto b_resources = machine_resources(b);
  return std::tie(a.accelerator.count, a_resources.memory_bytes, a_resources.millicpus) >
         std::tie(b.accelerator.count, b_resources.memory_bytes, b_resources.millicpus);
}

// The first in rank order, if several are equally large.
RoleKind largest_role(const JobSpec& spec) {
  auto largest = spec.roles.begin()->first;
  for (const auto& [kind, role] : spec.roles) {
    if (is_larger(role.size, spec.roles.at(largest).size)) largest = kind;
  }
  return largest;
}

void grow_to_fit(Size& size, const Size& other) {
  const auto needed = machine_resources(other);
  if (needed.millicpus > machine_resources(size).millicpus) size.millicpus = needed.millicpus;
  if (needed.memory_bytes > machine_resources(size).memory_bytes) size.memory_bytes = needed.memory_bytes;
}

std::string mounted_package_path(const std::vector<Mount>& mounts, const std::string& location) {
  auto path = mounted_path(mounts, parse_uri(location));
  if (!path) throw Error(ErrorKind::bug, "no mount holds the package " + location);
  return std::move(*path);
}

}  // namespace

JobSpec with_one_machine_size(JobSpec spec, std::string_view backend, Notices& notices) {
  const auto first = spec.roles.begin()->first;
  for (const auto& [kind, role] : spec.roles) {
    if (run_the_same(spec, kind, first)) continue;
    throw usage_error(fmt::format("backend {} runs one command on all replicas, and this job's roles differ", backend),
                      "let the program tell them apart by TRAIN_ROLE");
  }

  const auto largest_size = spec.roles.at(largest_role(spec)).size;
  auto common_size = largest_size;
  for (const auto& [kind, role] : spec.roles) {
    if (role.size == largest_size) continue;
    notices.note(
        fmt::format("backend {} has one machine size for all replicas, so each gets the most GPUs, CPUs and memory "
                    "that any role asks for",
                    backend));
    grow_to_fit(common_size, role.size);
  }

  for (auto& [kind, role] : spec.roles) role.size = common_size;
  return spec;
}

std::string CommandLineBuilder::word(const std::string& text) const {
  if (text.empty()) return quote_(text);

  // The expressions stay outside the quotes, for the shell to expand.
  std::string result;
  split_at_paths(text, mount_expressions_, [&](std::string_view piece, const std::string* expression) {
    result += expression ? *expression : quote_(piece);
  });
  return result;
}

std::string CommandLineBuilder::words(const Strings& texts) const {
  Strings quoted;
  for (const auto& text : texts) quoted.push_back(word(text));
  return join(quoted, " ");
}

bool CommandLineBuilder::is_plain(const std::string& value) const {
  if (value.empty() || contains(value, "$")) return false;
  const bool names_a_mount = word(value) != quote_(value);
  return !names_a_mount;
}

std::string CommandLineBuilder::options(const Job& job, const JobSpec& spec, const std::vector<Mount>& mounts) const {
  const auto any_role = spec.roles.begin()->first;  // all run the same: see with_one_machine_size
  auto arguments = launcher_options(spec, job.bundle, any_role, default_python(spec));
  append(arguments, {"--report", std::string(kExitReport)});
  if (job.archive) append(arguments, {"--digest", job.archive->digest});
  for (const auto& [name, location] : job.bundle.remote_files) {
    append(arguments, {"--from", mounted_package_path(mounts, location), "--fetch", name});
  }

  auto text = words(arguments);
  if (job.bundle.text_files.empty()) return text;

  // These files name mounts by the job's paths, which the launcher replaces once it knows the real ones.
  for (const auto& name : job.bundle.text_files) text += " --text " + quote_(name);
  for (const auto& mount : spec.mounts) {
    text += fmt::format(" --move {}{}", quote_(mount.path + "="), mount_expressions_.at(mount.path));
  }
  return text;
}

void CommandLineBuilder::report_mounts(const std::vector<Mount>& mounts, Notices& notices) const {
  for (const auto& mount : mounts) {
    const auto& expression = mount_expressions_.at(mount.path);
    notices.note(fmt::format("mount: {} at {}; {} is rewritten to that", mount.source, expression, mount.path));
  }
}

void mount_packages(std::vector<Mount>& mounts, const Job& job, const std::vector<Uri::Kind>& mountable) {
  for (const auto& [name, location] : job.bundle.remote_files) {
    const auto uri = try_parse_uri(location);
    // A query is a signature, which a mount has no way to use.
    if (!uri || !uri->query.empty() || std::ranges::count(mountable, uri->kind) == 0) {
      throw usage_error(fmt::format("this backend's replicas cannot reach the package {}", location),
                        "download it with `train cp` and give the file, or --map it to the backend's own storage");
    }
    ensure_mounted(mounts, *uri, /*read_only=*/true);
  }
}

}  // namespace train
