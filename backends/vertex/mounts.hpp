#pragma once

#include <string>
#include <string_view>

#include "core/base/reporter.hpp"
#include "core/spec/job_spec.hpp"
#include "core/storage/uri.hpp"

// Vertex mounts every bucket under /gcs/ by itself, and the NFS shares that a job lists under /mnt/nfs/.
namespace train::vertex {

// Where a replica finds `uri`. Throws if it is not in Cloud Storage; `what` names it for that error.
std::string gcs_path(const Uri& uri, std::string_view what);

// Where a mount really is. The job's paths are rewritten to that.
std::string mount_path(const Mount& mount);

// A pool's nfsMounts. Reports the mounts that cannot be read-only.
Value nfs_mounts(const JobSpec& spec, Notices& notices);

}  // namespace train::vertex
