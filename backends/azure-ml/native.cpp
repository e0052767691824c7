#include "backends/azure-ml/native.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/azure-ml/native_data.hpp"
#include "backends/common/azure/settings.hpp"
#include "backends/common/azure/shared_settings.hpp"
#include "backends/common/azure/vm_sizes.hpp"
#include "core/document/document.hpp"
#include "core/os/paths.hpp"
#include "core/spec/names.hpp"

// https://learn.microsoft.com/azure/machine-learning/reference-yaml-job-command
namespace train::azure_ml {
namespace {

bool is_job_yaml(const Value& document) {
  const bool looks_like_command = document.has("command") && (document.has("environment") || document.has("compute"));
  return looks_like_command || contains(document["$schema"].text(), "azureml") ||
         contains({"command", "sweep", "pipeline", "automl", "spark"}, document["type"].text());
}

bool is_request_body(const Value& document) { return document["properties"].has("jobType"); }

void refuse_other_kinds(const Field& job) {
  const auto& schema = job.value()["$schema"].text();
  const auto type = job.member("type");
  if (!type.value().is_null() && type.text() != "command") {
    throw type.error(fmt::format("train reads only Azure ML's command jobs, and this is of the type {}", type.text()));
  }
  if (contains(schema, "azureml") && !contains(schema, "commandJob")) {
    throw job.member("$schema").error(
        fmt::format("train reads only Azure ML's command jobs, not {}", base_name(schema)));
  }
}

class CommandJobReader {
 public:
  CommandJobReader(const Field& job, const std::string& file_name, const NativeRequest& request)
      : fields_(native_fields(job, {"$schema",          "type",        "name",         "display_name",
                                    "experiment_name",  "description", "tags",         "properties",
                                    "command",          "code",        "environment",  "environment_variables",
                                    "compute",          "resources",   "distribution", "limits",
                                    "queue_settings",   "identity",    "services",     "inputs",
                                    "outputs",          "parameters",  "id",           "status",
                                    "creation_context", "log_files"})),
        folder_(parent_path(file_name)),
        import_(request, /*is_at_home=*/request.goes_to("azure-ml")),
        data_(folder_, import_) {}

  NativeJob read(const std::string& file_name) {
    // The last four are in what `az ml job show` prints.
    for (const auto* key : {"$schema", "type", "id", "status", "creation_context", "log_files"}) fields_.pass_over(key);
    read_names();
    import_.name_after_file(file_name);
    if (const auto field = fields_["code"]) read_code(*field);
    read_environment(fields_.required("environment"));
    read_placement();
    read_resources();
    read_distribution();
    data_.read(fields_);
    read_program();
    import_.ignore_unread(fields_);
    return std::move(import_.job);
  }

 private:
  [[nodiscard]] std::string beside_file(const std::string& path) const {
    return normal_path(Path(folder_) / (path.starts_with("file:") ? cut(path, ":").second : path));
  }

  void keep(const Field& field, Strings path) {
    path.insert(path.begin(), "properties");
    import_.keep_at_home(field, path, field.value());
  }

  void read_names() {
    fields_.read("name", spec_.name);
    if (const auto field = fields_["display_name"]) {
      // Unlike a name, it need not be unique.
      import_.job.name_is_prefix = spec_.name.empty();
      if (spec_.name.empty()) spec_.name = field->text();
      if (!import_.job.name_is_prefix) keep(*field, {"displayName"});
    }
    if (const auto field = fields_["description"]) keep(*field, {"description"});
    for (const auto& tag : fields_.members("tags")) import_.add_label(tag);
  }

  void read_code(const Field& field) {
    if (!import_.given().code.source.empty()) return;
    const auto folder = beside_file(field.text());
    if (is_folder(folder)) {
      spec_.code.source = folder;
    } else if (is_file(folder)) {
      spec_.code.files.push_back({.path = folder});
    } else {
      import_.require(field, fmt::format("{} is no folder on this machine", field.text()), "give --source FOLDER");
    }
  }

  void read_environment(const Field& field) {
    if (field.value().is_map()) {
      read_inline_environment(field, folder_);
    } else if (field.text().starts_with("file:")) {
      const auto path = beside_file(field.text());
      read_inline_environment(Field(read_document(path), path), parent_path(path));
    } else if (import_.is_at_home() && import_.given().image.empty()) {
      keep(field, {"environmentId"});
    } else {
      import_.require_image(field, fmt::format("only the workspace knows the image of {}", field.text()));
      import_.ignore(field, "it is registered in the workspace");
    }
  }

  void read_inline_environment(const Field& environment, const std::string& folder) {
    const auto fields = native_fields(environment, {"$schema", "name", "version", "description", "tags", "image",
                                                    "conda_file", "build", "os_type", "inference_config", "datastore"});
    fields.pass_over("$schema");
    fields.read("image", spec_.image);
    if (const auto field = fields["os_type"]) (void)field->choice({"linux"});
    if (spec_.image.empty()) import_.require_image(environment, "train does not build images");
    if (const auto field = fields["conda_file"]) {
      if (field->value().is_map())
        throw field->error("train reads a conda environment from a file", "save it as one, and name that");
      spec_.code.requirements = normal_path(Path(folder) / field->text());
    }
    for (const auto& field : fields.unread()) import_.ignore(field, "train only runs the environment's image");
  }

  void read_placement() {
    if (const auto field = fields_["experiment_name"]) import_.place_at_home(*field, azure::kExperiment, field->text());
    if (const auto field = fields_["compute"]) {
      const auto name = split(split(field->text(), ":").back(), "/").back();
      if (name == "local") import_.ignore(*field, "--backend local runs a job on this machine");
      if (name != "local" && name != "serverless") import_.place_at_home(*field, azure::kCluster, name);
    }

    if (const auto field = fields_["limits"]) {
      const auto timeout = native_fields(*field, {"timeout"})["timeout"];
      if (timeout) spec_.max_run_time = timeout->parsed(parse_duration);
    }
    if (const auto field = fields_["queue_settings"]) {
      const auto queue = native_fields(*field, {"job_tier", "priority"});
      if (lower(field->value()["job_tier"].text()) == "spot") spec_.spot = queue["job_tier"].has_value();
      if (lower(field->value()["job_tier"].text()) == "standard") queue.pass_over("job_tier");
      import_.ignore_unread(queue);
    }
    if (const auto field = fields_["identity"]) read_identity(*field);
  }

  void read_identity(const Field& field) {
    static const StringMap kTypes{{"managed", "Managed"}, {"user_identity", "UserIdentity"}, {"aml_token", "AMLToken"}};
    const auto fields = native_fields(field, {"type", "client_id", "object_id", "resource_id"});
    const auto type = fields.required("type").choice({"managed", "managed_identity", "user_identity", "aml_token"});
    Value identity = Map{{"identityType", kTypes.at(type == "managed_identity" ? "managed" : type)}};
    for (const auto& id : fields.unread()) identity.set(camel_case(id.key()), id.text());
    import_.keep_at_home(field, {"properties", "identity"}, std::move(identity));
  }

  void read_resources() {
    const auto resources = fields_["resources"];
    if (!resources) return;
    const auto fields = native_fields(*resources, {"instance_count", "instance_type", "shm_size", "docker_args",
                                                   "properties", "locations", "max_instance_count"});
    nodes_ = count_under(fields, "instance_count", 1, 1);
    if (const auto field = fields["instance_type"]) read_instance_type(*field);
    for (const auto& field : fields.unread()) keep(field, {"resources", camel_case(field.key())});
  }

  void read_instance_type(const Field& field) {
    const auto known =
        std::ranges::find(azure_sizes(), lower(field.text()), [](const AzureSize& size) { return lower(size.name); });
    if (import_.is_at_home()) {
      import_.set_flag(kVmSize, field.text());
    } else if (known != azure_sizes().end() && known->gpus.count > 0) {
      size_.accelerator = known->gpus;
      import_.job.notices.note(
          fmt::format("of {} the job asks only for the GPUs; --cpu and --memory add the rest", known->name));
    } else {
      import_.ignore(field, "give --cpu and --memory instead");
    }
  }

  void read_distribution() {
    const auto distribution = fields_["distribution"];
    if (!distribution) {
      if (nodes_ > 1)
        import_.ignore(fields_.required("resources").member("instance_count"),
                       "with no distribution, the command runs on one node");
      import_.set_nodes(1, size_);
      return;
    }

    const auto type = distribution->member("type");
    const auto kind = type.choice({"pytorch", "tensorflow", "mpi", "ray"});
    if (kind == "mpi") throw mpi_error(type, "this distribution");
    if (kind == "ray") throw type.error("train does not start a Ray cluster");
    if (kind == "pytorch") {
      spec_.framework = Framework::pytorch;
      processes_ = count_under(native_fields(*distribution, {"type", "process_count_per_instance"}),
                               "process_count_per_instance", 1, 1);
      import_.set_nodes(nodes_, size_);
      return;
    }

    const auto fields = native_fields(*distribution, {"type", "worker_count", "parameter_server_count"});
    spec_.framework = Framework::tensorflow;
    spec_.roles[RoleKind::worker] = {.replicas = count_under(fields, "worker_count", 1, nodes_), .size = size_};
    const int servers = count_under(fields, "parameter_server_count", 0, 0);
    if (servers > 0) spec_.roles[RoleKind::ps].replicas = servers;
    if (nodes_ > 1 && spec_.roles.at(RoleKind::worker).replicas != nodes_) {
      import_.ignore(fields_.required("resources").member("instance_count"),
                     "each worker is a replica with a node of its own");
    }
  }

  void read_program() {
    auto prelude = data_.prelude();
    for (const auto& variable : fields_.members("environment_variables")) {
      const auto value = variable.value().is_null() ? "" : variable.text();
      if (!contains(value, "${{") || !is_variable_name(variable.key())) {
        import_.add_variable(variable, variable.key(), value, spec_.env);
      } else if (!import_.request().typed_variables.contains(variable.key())) {
        prelude.set(variable.key(), data_.fill_in_value(variable));
      }
    }
    // With several GPUs, train leaves this for the program to set.
    if (spec_.framework == Framework::pytorch && processes_ == 1) prelude.set("LOCAL_RANK", "0");

    const auto command = fields_.required("command");
    spec_.program = prelude.in_bash(import_.with_arguments(command, data_.fill_in_command(command)));
    if (processes_ == 1) return;
    // The service starts each process itself, with the variables that torchrun gives.
    auto& words = spec_.program.words;
    words.insert(words.begin(), {"torchrun", fmt::format("--nproc_per_node={}", processes_), "--no_python"});
  }

  Fields fields_;
  std::string folder_;
  JobImport import_;
  JobSpec& spec_ = import_.spec;
  DataReader data_;
  Size size_;
  int nodes_ = 1;
  int processes_ = 1;
};

}  // namespace

std::optional<NativeJob> read_native_job(const NativeFile& file, const NativeRequest& request) {
  if (const auto body = file.find_job(is_request_body)) {
    const auto& properties = body->value()["properties"];
    if (properties["properties"].has("train")) throw rendered_file_error(*body, properties["displayName"].text());
    throw body->error("this is the body of a request to Azure ML",
                      "give the job's YAML, as `az ml job create` takes it");
  }

  const auto job = file.find_job(is_job_yaml);
  if (!job) return std::nullopt;
  if (job->value()["properties"].has("train")) throw rendered_file_error(*job, job->value()["display_name"].text());
  refuse_other_kinds(*job);
  return CommandJobReader(*job, file.name, request).read(file.name);
}

}  // namespace train::azure_ml
