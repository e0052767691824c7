#include "backends/common/grant_lookups.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/grant_warnings.hpp"
#include "backends/common/job_dir_probe.hpp"
#include "core/backend/context.hpp"
#include "core/base/digest.hpp"
#include "core/launcher/log_format.hpp"
#include "core/os/paths.hpp"
#include "core/spec/mentions.hpp"
#include "core/storage/copy_file.hpp"
#include "core/storage/copy_source.hpp"
#include "core/storage/grant_text.hpp"

namespace train {
namespace {

Grantor& grantor_of(Store& store) {
  auto* grantor = store.grantor();
  if (!grantor) throw Error(ErrorKind::bug, "this store cannot grant access");
  return *grantor;
}

void check_not_expired(const Uri& uri, const GrantExpiry& expiry, Time now) {
  if (expiry.time > now) return;
  throw Error(ErrorKind::rejected,
              fmt::format("the credentials for {} expired at {}", uri.text(), format_time(expiry.time)),
              "get new ones");
}

struct JobDirRequest {
  Uri job_dir;
  bool only_logs = false;
  GrantNeed need;
};

std::string grant_job_dir(const JobDirRequest& request, Context& context) {
  const auto& job_dir = request.job_dir;
  auto& store = context.stores.open(job_dir);
  auto& grantor = grantor_of(store);
  grantor.check_can_grant_writing();
  probe_job_dir(store, job_dir, context);

  const auto grant = grantor.grant_writing(job_dir.path, request.only_logs ? std::string(kKeptLogsFolder) : "");
  const auto now = context.clock.now();
  check_not_expired(job_dir, grant.expiry, now);
  auto text = write_grant_text(grant);

  auto& reporter = context.reporter;
  warn_of_loopback(job_dir.text(), grant.url, reporter);
  const bool has_warned = warn_of_expiry(job_dir.text(), grant.expiry, request.need, now, reporter);
  if (!has_warned && !request.only_logs && !request.need.max_run_time) {
    reporter.note(fmt::format("the job can save to {} until {}", job_dir.text(), format_time(grant.expiry.time)));
  }
  return text;
}

std::string fetch_job_dir_grant(const JobDirRequest& request, Context& context) {
  try {
    return grant_job_dir(request, context);
  } catch (const Error& error) {
    if (!error.is_from_service() && error.kind() != ErrorKind::usage) throw;
    if (!request.only_logs) throw error.at("--save-dir cannot write to " + request.job_dir.text());

    const auto hint = error.hint().empty() ? "" : "; " + error.hint();
    context.reporter.note(fmt::format("logs are not kept in {}: {}{}", request.job_dir.text(), error.what(), hint));
    return {};
  }
}

struct CopyRequest {
  Mount copy;
  GrantNeed need;
  std::size_t max_bytes = 0;
  // Where a longer grant goes. Nothing if the job has no such place.
  std::optional<Uri> staged_list;
  // Whether the job's arguments or variables name the path that the source would have if it were one file.
  bool is_named_as_file = false;
};

// A dry run cannot ask whether the source is a file or a folder, so the job's paths rest on a guess.
void check_kind_of_source(const CopyRequest& request, const CopySource& source) {
  const auto& path = request.copy.path;
  const auto uri = parse_uri(request.copy.source);
  const auto name = base_name(uri.path);
  if (source.is_one_file && base_name(path) == name) {
    throw usage_error(fmt::format("{} is one file, and would be copied to {}/{}", uri.text(), path, name),
                      "give as the path the folder that it is to be copied into");
  }

  const auto is_called_so = [&](const Entry& file) { return file.name.starts_with(name); };
  if (request.is_named_as_file && std::ranges::none_of(source.files, is_called_so)) {
    throw usage_error(fmt::format("{} is a folder, but its name looks like a file's", uri.text()),
                      fmt::format("write source={}/", uri.text()));
  }
}

std::string stage_grant(const std::string& text, const CopyRequest& request, std::size_t file_count, Context& context) {
  if (!request.staged_list) {
    throw usage_error(fmt::format("the list of the source's {} files is too long to be sent with the job", file_count),
                      "give --staging-bucket or --job-dir in a bucket, container or share, which can hold it");
  }
  const auto& uri = *request.staged_list;
  auto& store = context.stores.open(uri);
  copy_file(source_of(text, "the list of files"), store, uri.path);

  const auto grant = grantor_of(store).grant_reading("", {uri.path});
  return staged_grant_text(grant, uri.path);
}

std::string grant_copy(const CopyRequest& request, Context& context) {
  const auto location = parse_destination(request.copy.source);
  const auto shown = location.uri.text();
  const auto source = list_copy_source(context.stores, location);
  check_kind_of_source(request, source);

  Strings names;
  std::uint64_t bytes = 0;
  for (const auto& file : source.files) {
    names.push_back(file.name);
    bytes += file.size;
  }
  const auto grant = grantor_of(context.stores.open(location.uri)).grant_reading(source.folder, names);
  const auto now = context.clock.now();
  check_not_expired(location.uri, grant.expiry, now);

  auto text = read_grant_text(grant, source.files);
  if (text.size() > request.max_bytes) text = stage_grant(text, request, names.size(), context);

  auto& reporter = context.reporter;
  const auto what = source.is_one_file ? names.front() : count_of(names.size(), "file");
  reporter.note(fmt::format("each replica copies {} ({}) into {}", what, format_size(bytes), request.copy.path));
  warn_of_loopback(shown, grant.url, reporter);
  warn_of_expiry(shown, grant.expiry, request.need, now, reporter);
  return text;
}

std::string fetch_copy_grant(const CopyRequest& request, Context& context) {
  try {
    return grant_copy(request, context);
  } catch (const Error& error) {
    if (!error.is_from_service() && error.kind() != ErrorKind::usage) throw;
    throw error.at("--mount mode=copy");
  }
}

std::optional<Uri> place_for_list(const Job& job, const Mount& copy) {
  constexpr std::size_t kHashDigits = 32;
  const auto name = sha256_hex(job.identity.digest + copy.path).substr(0, kHashDigits);
  for (const auto& place : {job.staging, job.results}) {
    if (place && has_grants(*place)) return place->child(".train/lists/" + name);
  }
  return std::nullopt;
}

bool names_copy_as_file(const JobSpec& spec, const Mount& copy) {
  const auto source = parse_uri(copy.source);
  const auto path_of_file = copy.path + "/" + base_name(source.path);

  MountIndex index;
  index.add(copy);
  return index.path_of(source) == path_of_file && mentions_path(spec, path_of_file);
}

}  // namespace

SecretLookup job_dir_grant_of(const JobSpec& spec, const Uri& job_dir) {
  const JobDirRequest request{.job_dir = job_dir, .only_logs = spec.save_dirs.empty(), .need = need_for_job_dir(spec)};
  return {.placeholder = fmt::format("<expiring access to write to {}>", job_dir.text()),
          .fetch = [request](Context& context) { return fetch_job_dir_grant(request, context); },
          .needs_uploads = true};
}

SecretLookup copy_grant_of(const Job& job, const Mount& copy, std::size_t max_bytes) {
  const CopyRequest request{.copy = copy,
                            .need = need_for_copy(job.spec),
                            .max_bytes = max_bytes,
                            .staged_list = place_for_list(job, copy),
                            .is_named_as_file = names_copy_as_file(job.spec, copy)};
  return {.placeholder = fmt::format("<expiring access to read {}>", parse_uri(copy.source).text()),
          .fetch = [request](Context& context) { return fetch_copy_grant(request, context); },
          .needs_uploads = true};
}

}  // namespace train
