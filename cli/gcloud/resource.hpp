#pragma once

#include <optional>
#include <string>

#include "cli/gcloud/dialect.hpp"
#include "core/backend/logs.hpp"
#include "core/backend/status.hpp"

// A job on any backend, as Google's services would describe it. --gcloud-output prints this.
namespace train::cli {

// projects/PROJECT/locations/REGION/customJobs/ID, or the same with hyperparameterTuningJobs
struct ResourceName {
  std::string project;
  std::string region;
  std::string id;
  bool is_search = false;

  [[nodiscard]] std::string text() const;
};

// Nothing for text of another form.
std::optional<ResourceName> parse_resource_name(const std::string& text);

// A job on Vertex AI has a name of its own. Any other gets one in `project` and `region`, with a number made from the
// job's name, since scripts expect digits there.
ResourceName resource_name_of(const JobStatus& job, const std::string& project, const std::string& region);
// Whether `text` has the form of such a number.
bool is_made_up_id(const std::string& text);

// The fields of a resource, for --format, --filter and --sort-by.
const Strings& resource_fields(ResourceKind kind);
Value training_job_resource(const JobStatus& job);
Value custom_job_resource(const JobStatus& job, const ResourceName& name);

// The columns that `stream-logs` prints before a line's text, each followed by a tab.
std::string log_columns(ResourceKind kind, const LogLine& line, Time now);

}  // namespace train::cli
