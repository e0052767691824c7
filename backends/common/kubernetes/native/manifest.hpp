#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backends/common/native/import.hpp"

namespace train::k8s {

// A file of Kubernetes objects, of which one is a job.
class Manifest {
 public:
  // Nothing unless the file has such objects. Throws unless exactly one of them is a job that train can run.
  static std::optional<Manifest> find_in(const NativeFile& file);

  [[nodiscard]] const Field& job() const { return objects_[job_index_]; }
  [[nodiscard]] const std::string& kind() const { return job().value()["kind"].text(); }
  // The job's name, or its generateName.
  [[nodiscard]] std::string job_name() const;
  // Another object of the file, which then counts as used.
  std::optional<Field> use(std::string_view kind, const std::string& name);

  // Reads what every kind of job has around its `spec`, and returns that. `api_groups` are those that have the kind.
  Field read_envelope(const Strings& api_groups, JobImport& import) const;
  // The ways to spell the address of `host`, the longest first.
  [[nodiscard]] Strings spellings_of_host(const std::string& host) const;
  void report_unused_objects(JobImport& import) const;

 private:
  std::vector<Field> objects_;
  std::size_t job_index_ = 0;
  std::set<std::size_t> used_;
};

// Whether the job goes to a backend that renders pods. A job file counts, since it can hold their overlay.
bool goes_to_cluster(const NativeRequest& request);

Fields metadata_fields(const Field& metadata);
// Whether a controller, kubectl or train puts that label or annotation on objects.
bool is_bookkeeping(const Field& label_or_annotation);

}  // namespace train::k8s
