#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "core/base/reporter.hpp"
#include "core/spec/job_spec.hpp"
#include "core/storage/mounts.hpp"
#include "core/storage/path_prefix.hpp"
#include "core/storage/uri.hpp"

namespace train {

// Rewrites the storage locations that a job names to where its replicas will find them. A location passes three steps:
//   1. --map replaces its prefix:            gs://old/a.csv -> pvc://data/a.csv
//   2. a mount turns it into a path:         pvc://data/a.csv -> /mnt/train/pvc/data/a.csv
//   3. on a backend that chooses its own mount points, that path is moved to the real one (DataAccess::fixed_path).
// /gcs/old/a.csv takes the same steps as gs://old/a.csv, but always ends as a path.
class PathMapper {
 public:
  // `access` and `notices` must outlive this.
  PathMapper(JobSpec spec, const DataAccess& access, std::string backend, Notices& notices);

  // Rewrites the mounts, job dir, program, arguments and variables. Call it once, before rewrite().
  void map_job();
  // For a text file that is sent with the job. It may add mounts.
  std::string rewrite(std::string_view text);

  [[nodiscard]] JobSpec mapped_spec() const;
  // The buckets that the program is left to open by itself.
  [[nodiscard]] const Strings& unmounted() const { return unmounted_; }

 private:
  // Whether a shell will split the text into words.
  enum class TextKind { plain, shell };
  // Whether a location is the job's own text, or the result of a --map rule.
  enum class Origin { as_written, map_rule };

  struct Replacement {
    // How much of the text it replaces.
    std::size_t length = 0;
    std::string text;
  };

  void resolve_local_map_targets();
  void map_mount(Mount& mount);
  void index_mount(const Mount& mount);
  // Where `uri` is in a replica. Adds a mount if none holds it.
  std::string mount_if_needed(const Uri& uri);
  void map_job_dir();
  void map_program(Program& program);
  void map_variables(StringMap& variables);
  void map_arguments(Strings& arguments);

  std::string rewrite_text(std::string_view text, TextKind kind);
  // Nothing if `text` does not start with a storage location.
  std::optional<Replacement> replace_start(std::string_view text, TextKind kind);
  std::optional<Replacement> replace_bucket_path(std::string_view text);
  // Steps 1 and 2 for one whole path under /gcs/.
  std::string map_bucket_path(const std::string& path);
  // Makes sure that a replica finds something at `path`, if that is under /gcs/. Returns the path to use.
  std::string reach_bucket_path(const std::string& path);
  // Step 2. Returns `location` itself if the program has to open it by itself.
  std::string through_mount(const std::string& location, Origin origin, TextKind kind);
  static std::optional<Uri> parse_location(const std::string& location, Origin origin, TextKind kind);
  // A folder of the cluster that the job runs on is a plain path there.
  [[nodiscard]] std::string as_own_path(const std::string& location) const;
  // Step 3, for every path in `text`.
  [[nodiscard]] std::string with_fixed_paths(const std::string& text) const;

  void check_mountable(const Uri& uri) const;
  void warn_if_quotes_are_needed(std::string_view original, const std::string& replacement);
  void note_rewrite(std::string_view original, const std::string& replacement);
  [[nodiscard]] bool runs_on_this_machine() const { return access_.sees_this_machine(); }

  JobSpec spec_;
  const DataAccess& access_;
  std::string backend_;
  Notices& notices_;
  // The --map rules for text: the job's own, and a gs:// twin for each one of /gcs/.
  StringMap text_rules_;
  // These three follow `spec_.mounts`. The last has each mount's real path, if the backend chooses that.
  MountIndex mount_index_;
  OwnVolumes own_volumes_;
  StringMap fixed_paths_;
  // The job dir, if it is a bucket's folder below the source of a copy.
  std::optional<Uri> copied_job_dir_;
  // The buckets to mount at /gcs/BUCKET. They join the job's mounts only in mapped_spec(), so that they do not turn
  // gs:// URIs into paths.
  std::vector<Mount> bucket_mounts_;
  // In the order in which the job names them, and as a set.
  Strings unmounted_;
  std::set<std::string> unmounted_set_;
  std::size_t rewrite_count_ = 0;
};

}  // namespace train
