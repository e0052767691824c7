#include "core/submit/prepare.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/auth/logins.hpp"
#include "core/backend/backend.hpp"
#include "core/base/redaction.hpp"
#include "core/base/unicode.hpp"
#include "core/catalog/accelerators.hpp"
#include "core/code/rewrite_file.hpp"
#include "core/document/json.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/spec/spec_file.hpp"

namespace train {
namespace {

void replace_retired_gpus(JobSpec& spec, const Strings& chosen, Notices& notices) {
  for (auto& [kind, role] : spec.roles) {
    auto& type = role.size.accelerator.type;
    const auto successor = gpu_successor(type);
    if (!successor || contains(chosen, type)) continue;
    notices.note(
        fmt::format("{} is retired; using {} (a target's `accelerators` can choose another)", type, *successor));
    type = *successor;
  }
}

StringMap read_secrets(const JobSpec& spec, bool required) {
  StringMap values;
  for (const auto& [name, source] : spec.secrets) {
    if (!source.from_caller()) continue;
    const auto value = environment_or(name);
    values[name] = required ? value : "";
    if (value.empty() && required) {
      throw usage_error(
          fmt::format("--secret {0}: the variable {0} is {1}", name, environment(name) ? "empty" : "not set"),
          "export it before running train");
    }
    register_secret(value);
  }
  return values;
}

std::optional<Uri> place_in_store(const JobSpec& spec, const std::string& location) {
  auto uri = try_parse_uri(apply_map(spec.path_map, location));
  if (!uri || uri->kind != Uri::Kind::local) return uri;
  for (const auto& mount : spec.mounts) {
    const auto rest =
        location.starts_with('/') ? path_below(normal_path(mount.path), normal_path(uri->path)) : std::nullopt;
    if (rest && is_remote(mount.source)) return place_in_store(spec, mount.source).value_or(Uri()).child(*rest);
  }
  return std::nullopt;
}

// Results that are written where nobody will find them are as good as lost.
void warn_of_lost_results(const Job& job, const JobSpec& spec, const std::string& given, Notices& notices) {
  const auto& folder = spec.job_dir;
  if (is_remote(folder) && !try_parse_uri(folder) && !folder.starts_with("hdfs://"))
    notices.warn(fmt::format("the job dir {} is in no store that train knows", given));
  if (folder.empty() || is_remote(folder) || job.results || !spec.overlay.empty()) return;
  if (folder.starts_with("/gcs/") || folder.starts_with("/mnt/nfs/")) return;  // Vertex mounts these by itself
  notices.warn(fmt::format(
      "the job dir {} lies inside each replica, and goes with it; name a bucket, a share or a --mount", given));
}

void warn_of_read_only_results(const JobSpec& spec, Notices& notices) {
  const Mount* holder = nullptr;
  for (const auto& mount : spec.mounts) {
    if (path_below(mount.path, spec.job_dir) && (!holder || mount.path.size() > holder->path.size())) holder = &mount;
  }
  if (holder && holder->read_only)
    notices.warn(fmt::format("the job dir {} lies in the read-only mount of {}, so the job cannot save there",
                             spec.job_dir, holder->source));
}

// This machine's own cloud keys, which a user may pass on as plain variables.
void hide_own_keys(const JobSpec& spec, Notices& notices) {
  for (const auto& [name, value] : spec.env) {
    for (const auto& own : credential_variable_names()) {
      if (value.empty() || value != environment_or(own)) continue;
      register_secret(value);
      notices.warn(
          fmt::format("the variable {} holds your {}, which every reader of the job can then see; --secret avoids that",
                      name, own));
    }
  }
}

}  // namespace

Job prepare_job(JobSpec spec, const BackendInfo& info, const StringMap& identifying_settings,
                const PrepareOptions& options, Notices& notices) {
  Job job{.secret_values = read_secrets(spec, options.needs_secret_values)};
  check_support(spec, info.name, info.capabilities, notices);
  const auto as_given = spec;
  job.results = place_in_store(spec, spec.job_dir);
  job.staging = spec.staging.empty() ? job.results : place_in_store(spec, spec.staging);
  for (auto& package : spec.code.packages) package = apply_map(spec.path_map, package);
  job.bundle = collect_code(spec, notices);
  PathMapper mapper(spec, info.data, info.name, notices);
  mapper.map_job();
  const auto map_paths = [&](std::string_view text) { return mapper.rewrite(text); };
  for (const auto& file : spec.code.files) rewrite_file(job.bundle, base_name(file.path), map_paths, notices);
  spec = mapper.mapped_spec();
  job.unmounted = mapper.unmounted();
  warn_of_read_only_results(spec, notices);
  if (std::ranges::count(info.data.mountable, Uri::Kind::local) == 0)
    warn_of_lost_results(job, spec, as_given.job_dir, notices);
  if (!job.bundle.files.empty()) job.archive = pack(job.bundle.files);
  job.identity = identify(as_given, job.archive ? job.archive->digest : "", identifying_settings);
  if (supports(info.capabilities, Feature::gpus) && !supports(info.capabilities, Feature::retired_gpus)) {
    replace_retired_gpus(spec, options.chosen_gpus, notices);
  }
  job.spec = std::move(spec);
  return job;
}

void register_secrets(const JobSpec& spec, Notices& notices) {
  read_secrets(spec, false);
  hide_own_keys(spec, notices);
  register_signatures(to_json(write_spec(spec)));
}

void rename_job(Job& job, const std::string& name) {
  job.spec.name = name;
  job.identity = identify(job.spec, job.archive ? job.archive->digest : "");
}

}  // namespace train
