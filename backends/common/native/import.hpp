#pragma once

#include <string>
#include <string_view>

#include "core/backend/backend.hpp"
#include "core/backend/native_file.hpp"

namespace train {

// A native file's keys are spelt in one way only.
Fields native_fields(const Field& map, const Strings& known_keys);
// The number under `key`, from `least` up to the limit on replicas.
int count_under(const Fields& fields, std::string_view key, int least, int otherwise);

// Goes by the variable's name, such as HF_TOKEN.
bool looks_like_credential(const std::string& name, const std::string& value);

[[nodiscard]] Error mpi_error(const Field& field, std::string_view what);
[[nodiscard]] Error rendered_file_error(const Field& field, const std::string& job_name);

// A job while it is read from a native file. Every field must end up in `spec`, or be passed to `ignore` or `require`.
class JobImport {
 public:
  // `is_at_home` says whether the job goes to the kind of service that the file was written for.
  JobImport(const NativeRequest& request, bool is_at_home) : request_(request), is_at_home_(is_at_home) {}
  JobImport(const JobImport&) = delete;
  JobImport& operator=(const JobImport&) = delete;

  [[nodiscard]] const NativeRequest& request() const { return request_; }
  [[nodiscard]] const JobSpec& given() const { return request_.given; }
  [[nodiscard]] bool is_at_home() const { return is_at_home_; }
  [[nodiscard]] bool goes_to(std::string_view backend) const { return request_.goes_to(backend); }
  // True if there is no destination.
  [[nodiscard]] bool destination_has(Feature feature) const;
  // Whether the replicas run on this machine, in no container.
  [[nodiscard]] bool runs_here() const { return !destination_has(Feature::image); }
  // Whether the flags send code, or the project will be sent.
  [[nodiscard]] bool sends_code() const;
  // Whether a --mount or a --map says what a replica finds at `path`.
  [[nodiscard]] bool is_supplied(const std::string& path) const;

  // Warns that a field has no effect. An empty one is passed over.
  void ignore(const Field& field, std::string_view reason = {});
  void ignore_unread(const Fields& fields);
  // At home, sets `value` at `path` in the overlay of a request's body. Elsewhere, ignores the field.
  void keep_at_home(const Field& field, const Strings& path, Value value);
  // Notes that the job cannot run as it is. `remedy` names the flag to give.
  void require(const Field& field, std::string_view problem, std::string_view remedy);
  // For a file that leaves the image to its service. No backend can render a job without one, so this throws.
  void require_image(const Field& field, std::string_view problem);

  // For a service that makes up a name for each job that has none.
  void name_after_file(const std::string& path);
  // A chief and workers, which all have to succeed.
  void set_nodes(int nodes, const Size& size = {});
  // A service that lets nobody choose has its own rule.
  void set_success(SuccessRule rule);
  void set_flag(const Setting& setting, const std::string& value);
  // At home, sets a flag that says where the job runs. Elsewhere, ignores the field.
  void place_at_home(const Field& field, const Setting& setting, const std::string& value);
  void add_label(const Field& label);
  // One that looks like a credential becomes a secret.
  void add_variable(const Field& field, const std::string& name, const std::string& value, StringMap& variables);
  // `script` with each credential that it assigns to a variable moved into the job's secrets.
  [[nodiscard]] std::string without_credentials(const Field& field, const std::string& script);
  // Without a `value`, it comes from the user's shell.
  void add_secret(const std::string& name, const std::string& value);

  // Mounts the source, or copies a read-only one in, or else says which --map is missing and returns false.
  bool attach(const Field& field, Mount mount);
  // Makes sure that $TRAIN_JOB_DIR is a folder: the user's job dir if there is one, or else `location`.
  void use_as_job_dir(const Field& field, const std::string& location);

  // `command` with the words after "--" added, if there are any.
  [[nodiscard]] std::string with_arguments(const Field& field, const std::string& command);

  NativeJob job;
  JobSpec& spec = job.spec;

 private:
  [[nodiscard]] std::string destination_name() const;

  const NativeRequest& request_;
  bool is_at_home_;
};

}  // namespace train
