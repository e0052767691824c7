#pragma once

#include <functional>

#include "core/base/reporter.hpp"
#include "core/spec/job_spec.hpp"
#include "core/storage/uri.hpp"

namespace train {

// How a backend's replicas can reach storage.
struct DataAccess {
  std::vector<Uri::Kind> mountable;
  // Where a mount's source is in a replica, for a backend that cannot mount at a path of the job's choosing.
  std::function<std::string(const Mount& mount)> fixed_path = nullptr;
  // Whether a job dir in gs:// or s3:// is mounted too, although the program could open it by itself.
  bool mounts_job_dir = false;
  // What to do about storage that cannot be mounted.
  std::string remedy;
};

// Calls `piece` with each stretch of `text` in turn, and the one of `paths` that the stretch is, or null.
void split_at_paths(std::string_view text, const Strings& paths,
                    const std::function<void(std::string_view, const std::string* path)>& piece);
// `location` after the longest of the --map prefixes that it starts with.
std::string apply_map(const StringMap& map, const std::string& location);

// Where `uri` is in a replica, if one of `mounts` holds it.
std::optional<std::string> mounted_path(const std::vector<Mount>& mounts, const Uri& uri);
// The same, adding a mount under /mnt/train if need be.
std::string ensure_mounted(std::vector<Mount>& mounts, const Uri& uri, bool read_only);

// Rewrites the storage that a job names to where its replicas will find it, and mounts what has to be.
class PathMapper {
 public:
  // `access` and `notices` must outlive this.
  PathMapper(JobSpec spec, const DataAccess& access, std::string backend, Notices& notices);

  // Rewrites the mounts, job dir, program, arguments and variables. Call it once, before rewrite().
  void map_job();
  // For a text file that is sent with the job. It may add mounts.
  std::string rewrite(std::string_view text) { return rewrite(text, true); }

  [[nodiscard]] const JobSpec& mapped_spec() const { return spec_; }
  // The buckets that the program is left to open by itself.
  [[nodiscard]] const Strings& unmounted() const { return unmounted_; }

 private:
  std::string rewrite(std::string_view text, bool decode);
  void check_mountable(const Uri& uri) const;
  void rewrite_all(Program& program, Strings& args, StringMap& env);
  // What takes the place of the start of `text`, and its length. Nothing if no storage starts there.
  std::optional<std::pair<std::string, std::size_t>> match(std::string_view text, bool decode);
  std::string reach(const std::string& location, bool mapped, bool decode);
  [[nodiscard]] std::string relocate(const std::string& text) const;

  JobSpec spec_;
  const DataAccess& access_;
  std::string backend_;
  Notices& notices_;
  Strings unmounted_;
  std::size_t reported_ = 0;
};

}  // namespace train
