#include "backends/common/command_line.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/job_metadata.hpp"
#include "core/base/error.hpp"
#include "core/catalog/machines.hpp"
#include "core/launcher/launcher.hpp"

namespace train {

JobSpec with_one_shape(JobSpec spec, std::string_view backend, Notices& notices) {
  const auto weight = [](const auto& role) {
    const auto& size = role.second.size;
    return std::tuple(size.accelerator.count, whole_resources(size).memory_bytes, whole_resources(size).millicpus);
  };
  const auto [largest_kind, largest] = *std::ranges::max_element(spec.roles, {}, weight);
  const auto first = spec.roles.begin()->first;
  auto size = largest.size;
  for (const auto& [kind, role] : spec.roles) {
    if (program_of(spec, kind) != program_of(spec, first) || args_of(spec, kind) != args_of(spec, first) ||
        role_variables(spec, kind) != role_variables(spec, first)) {
      throw usage_error(
          fmt::format("backend {} runs one command on all replicas, and this job's roles differ", backend),
          "let the program tell them apart by TRAIN_ROLE");
    }
    if (role.size == largest.size) continue;
    notices.note(
        fmt::format("backend {} has one machine size for all replicas, so each gets the {}'s, or more where another "
                    "role asks for it",
                    backend, name_of(largest_kind)));
    const auto own = whole_resources(role.size);
    if (own.millicpus > whole_resources(size).millicpus) size.millicpus = own.millicpus;
    if (own.memory_bytes > whole_resources(size).memory_bytes) size.memory_bytes = own.memory_bytes;
  }
  for (auto& [kind, role] : spec.roles) role.size = size;
  return spec;
}

std::string CommandLineBuilder::word(const std::string& text) const {
  Strings paths;
  for (const auto& [path, expression] : places_) paths.push_back(path);
  auto result = text.empty() ? quote_(text) : "";
  split_at_paths(text, paths, [&](std::string_view piece, const std::string* path) {
    result += path ? places_.at(*path) : quote_(piece);
  });
  return result;
}

std::string CommandLineBuilder::words(const Strings& texts) const {
  Strings quoted;
  for (const auto& text : texts) quoted.push_back(word(text));
  return join(quoted, " ");
}

bool CommandLineBuilder::is_plain(const std::string& value) const {
  return !value.empty() && !contains(value, "$") && word(value) == quote_(value);
}

std::string CommandLineBuilder::options(const Job& job, const JobSpec& spec, const std::vector<Mount>& mounts) const {
  auto plain = launcher_options(spec, job.bundle, spec.roles.begin()->first, default_python(spec));
  append(plain, {"--report", std::string(kExitReport)});
  if (job.archive) append(plain, {"--digest", job.archive->digest});
  for (const auto& [name, location] : job.bundle.remote_files)
    append(plain, {"--from", mounted_path(mounts, parse_uri(location)).value(), "--fetch", name});
  auto text = words(plain);
  if (job.bundle.text_files.empty()) return text;
  for (const auto& name : job.bundle.text_files) text += " --text " + quote_(name);
  for (const auto& mount : spec.mounts)
    text += fmt::format(" --move {}{}", quote_(mount.path + "="), places_.at(mount.path));
  return text;
}

void CommandLineBuilder::report_mounts(const std::vector<Mount>& mounts, Notices& notices) const {
  for (const auto& mount : mounts)
    notices.note(
        fmt::format("mount: {} at {}; {} is rewritten to that", mount.source, places_.at(mount.path), mount.path));
}

void mount_packages(std::vector<Mount>& mounts, const Job& job, const std::vector<Uri::Kind>& mountable) {
  for (const auto& [name, location] : job.bundle.remote_files) {
    const auto uri = try_parse_uri(location);
    if (!uri || !uri->query.empty() || std::ranges::count(mountable, uri->kind) == 0) {
      throw usage_error(fmt::format("this backend's replicas cannot reach the package {}", location),
                        "fetch it with `train cp` and give the file, or --map it to the backend's own storage");
    }
    ensure_mounted(mounts, *uri, true);
  }
}

}  // namespace train
