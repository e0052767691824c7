#include "backends/common/staging.hpp"

#include <fmt/format.h>

#include <algorithm>
#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "core/code/stored_archive.hpp"

namespace train {
namespace {

const Archive& archive_to_stage(const Job& job) {
  if (!job.archive) throw Error(ErrorKind::bug, "a job without code has nothing to stage");
  return *job.archive;
}

}  // namespace

Uri code_location(const Job& job, const std::string& why) {
  if (!job.staging) {
    throw usage_error(
        why, "give --staging-bucket or --job-dir in a bucket, container or share; --dry-run=files shows what is sent");
  }
  // Named by its digest, so that the same code is uploaded only once.
  return job.staging->child(fmt::format("packages/{}.tar.gz", archive_to_stage(job).digest));
}

void upload_code_to(Plan& plan, const Job& job, const Uri& uri) {
  const auto& archive = archive_to_stage(job);
  plan.uploads.push_back({.uri = uri, .file = archive.file});
  plan.submit_only_steps.push_back(
      fmt::format("upload {} of code to {}, unless it is there", format_size(archive.size), uri.text()));
}

bool is_code_staged(const JobStatus& job) { return job.record["code"].has("location"); }

std::optional<Archive> fetch_staged_code(const JobStatus& job, Stores& stores) {
  if (!is_code_staged(job)) return std::nullopt;
  const auto uri = try_parse_uri(job.record["code"]["location"].text());
  // Anyone who may edit the job can write its record.
  if (!uri || uri->kind == Uri::Kind::local) {
    throw Error(ErrorKind::rejected, fmt::format("the record of job {} names no store for its code", job.name));
  }
  return download_code(stores.open(*uri), uri->path);
}

std::optional<File> download_file(Store& store, const std::string& path) {
  constexpr std::uint64_t kPartSize = 8 * kMiB;
  const auto entry = store.stat(path);
  if (!entry) return std::nullopt;

  auto file = File::temporary();
  for (std::uint64_t offset = 0; offset < entry->size; offset += kPartSize) {
    file.write(store.read(path, entry->version, offset, std::min(kPartSize, entry->size - offset)));
  }
  return file;
}

std::optional<Archive> download_code(Store& store, const std::string& path) {
  auto file = download_file(store, path);
  return file ? std::optional(archive_in(std::move(*file))) : std::nullopt;
}

void warn_of_foreign_buckets(const Job& job, std::string_view cloud, Notices& notices) {
  for (const auto& bucket : job.unmounted) {
    if (!bucket.starts_with("gs://")) continue;
    notices.warn(
        fmt::format("{0} is on Google Cloud and the job on {1}, so the program needs Google credentials; --map {0}=URI "
                    "points it elsewhere",
                    bucket, cloud));
  }
}

}  // namespace train
