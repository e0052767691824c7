#include "backends/batch-ai/native.hpp"

#include <fmt/format.h>

#include "backends/batch-ai/native_storage.hpp"
#include "backends/batch-ai/native_toolkits.hpp"
#include "backends/batch-ai/settings.hpp"
#include "backends/batch-ai/status.hpp"
#include "backends/common/job_metadata.hpp"
#include "core/base/redaction.hpp"
#include "core/document/json.hpp"
#include "core/spec/names.hpp"

// https://github.com/Azure/BatchAI/tree/master/schemas
namespace train::batch_ai {
namespace {

// What the service adds to a job, and so `az batchai job show` prints.
const Strings kServiceKeys{"id",
                           "type",
                           "resourceGroup",
                           "creationTime",
                           "executionInfo",
                           "executionState",
                           "executionStateTransitionTime",
                           "jobOutputDirectoryPathSegment",
                           "provisioningState",
                           "provisioningStateTransitionTime",
                           "toolType"};
const Strings kEnvelopeKeys{"$schema", "apiVersion", "name", "location", "tags"};

// `az batchai job show` prints the properties beside the name.
const Value& properties_of(const Value& document) {
  return document.has("properties") ? document["properties"] : document;
}

bool is_job_json(const Value& document) {
  const auto& properties = properties_of(document);
  return properties.has("nodeCount") || properties.has("stdOutErrPathPrefix") ||
         contains(document["$schema"].text(), "/BatchAI/");
}

Fields fields_with_service_keys(const Field& map, Strings keys) {
  append(keys, kServiceKeys);
  auto fields = job_json_fields(map, keys);
  for (const auto& key : kServiceKeys) fields.pass_over(key);
  return fields;
}

Strings property_keys() {
  Strings keys{"nodeCount",        "cluster",           "experimentName",       "priority",     "schedulingPriority",
               "constraints",      "containerSettings", "jobPreparation",       "mountVolumes", "stdOutErrPathPrefix",
               "inputDirectories", "outputDirectories", "environmentVariables", "secrets"};
  append(keys, toolkit_keys());
  return keys;
}

// ISO 8601, as in P1DT12H.
Seconds parse_iso_duration(const std::string& text) {
  const auto [days, time] = cut(lower(text), "t");
  const bool is_valid =
      days.starts_with('p') && (days == "p" ? !time.empty() : days.ends_with('d')) && !contains(days, "m");
  if (!is_valid) throw usage_error(fmt::format("'{}' is not a duration", text), "write it like PT90M or P1DT12H");
  return parse_duration(days.substr(1) + time);
}

class JobJsonReader {
 public:
  JobJsonReader(const Fields& envelope, const Fields& properties, const NativeRequest& request)
      : envelope_(envelope), fields_(properties), import_(request, /*is_at_home=*/request.goes_to("batch-ai")) {}

  NativeJob read() {
    read_envelope();
    read_placement();
    if (const auto field = fields_["containerSettings"]) read_container(*field);
    if (const auto field = fields_["constraints"]) {
      const auto limit = job_json_fields(*field, {"maxWallClockTime"})["maxWallClockTime"];
      if (limit) spec_.max_run_time = limit->parsed(parse_iso_duration);
    }

    auto prelude = StorageReader(import_).read(fields_);
    add_node_variables(prelude);
    for (const auto& variable : fields_.items("environmentVariables")) read_variable(variable, prelude);
    for (const auto& secret : fields_.items("secrets")) read_secret(secret);
    if (const auto field = fields_["jobPreparation"]) {
      spec_.code.setup = prelude.as_setup(job_json_fields(*field, {"commandLine"}).required("commandLine").text());
    }

    const auto command = read_toolkit(fields_, prelude, import_);
    spec_.program = prelude.in_bash(command);
    import_.ignore_unread(fields_);
    return std::move(import_.job);
  }

 private:
  void read_envelope() {
    envelope_.pass_over("$schema");
    envelope_.pass_over("apiVersion");
    envelope_.read("name", spec_.name);
    for (const auto& tag : envelope_.members("tags")) import_.add_label(tag);
    if (const auto field = envelope_["location"]) {
      if (import_.is_at_home()) spec_.region = field->text();
      if (!import_.is_at_home()) import_.ignore(*field, "the target says where a job runs");
    }
  }

  void read_placement() {
    if (const auto field = fields_["cluster"]) {
      const auto id = job_json_fields(*field, {"id", "resourceGroup"}).required("id").text();
      import_.place_at_home(*field, azure::kCluster, split(id, "/").back());
    }
    if (const auto field = fields_["experimentName"]) import_.place_at_home(*field, azure::kExperiment, field->text());

    // Each API version has its own.
    const bool is_2017 = import_.request().settings.get(kApiVersion) == name_of(ApiVersion::v2017_09_01_preview);
    const std::string key = is_2017 ? "priority" : "schedulingPriority";
    if (const auto field = fields_[key]) import_.keep_at_home(*field, {"properties", key}, field->value());
  }

  void read_container(const Field& container) {
    const auto fields = job_json_fields(container, {"imageSourceRegistry", "shmSize"});
    const auto registry =
        job_json_fields(fields.required("imageSourceRegistry"), {"image", "serverUrl", "credentials"});
    spec_.image = registry.required("image").text();
    if (const auto field = registry["serverUrl"]) {
      const auto server = trim_trailing(split(field->text(), "://").back(), '/') + "/";
      if (!spec_.image.starts_with(server)) spec_.image.insert(0, server);
    }
    if (const auto field = registry["credentials"]) {
      const auto password = job_json_fields(*field, {"username", "password", "passwordSecretReference"})["password"];
      if (password) register_secret(password->text());
      import_.ignore(*field, "on a cluster, a registry's login comes from --image-pull-secret");
    }
    if (const auto field = fields["shmSize"]) {
      import_.keep_at_home(*field, {"properties", "containerSettings", "shmSize"}, field->value());
    }

    const bool is_for_gpus = contains(spec_.image, "gpu") || contains(spec_.image, "cuda");
    if (is_for_gpus && !import_.is_at_home() && !import_.runs_here()) {
      import_.job.notices.note("on Batch AI the cluster decided the size of a node; --gpu asks for GPUs");
    }
  }

  void add_node_variables(Prelude& prelude) {
    if (import_.is_at_home()) return;
    prelude.set("AZ_BATCHAI_JOB_NAME", "$TRAIN_JOB_NAME");
    prelude.set("AZ_BATCHAI_JOB_TEMP", "${TMPDIR:-/tmp}");
    const auto text = to_json(fields_.whole().value());
    if (mentions_variable(text, "AZ_BATCHAI_NUM_GPUS")) {
      prelude.set("AZ_BATCHAI_NUM_GPUS", "$(nvidia-smi -L 2>/dev/null | grep -c ^GPU)");
    }
    for (const auto* name : {"AZ_BATCHAI_SHARED_JOB_TEMP", "AZ_BATCHAI_STDOUTERR_DIR"}) {
      if (!mentions_variable(text, name)) continue;
      prelude.set(name, "${TRAIN_JOB_DIR:-$AZ_BATCHAI_JOB_TEMP}/$TRAIN_JOB_NAME");
      prelude.add(fmt::format("mkdir -p \"${}\" || exit", name));
    }
  }

  void read_variable(const Field& variable, Prelude& prelude) {
    const auto fields = job_json_fields(variable, {"name", "value"});
    const auto& name = fields.required("name").text();
    std::string value;
    fields.read("value", value);
    const bool refers_to_others = contains(value, "$") && !looks_like_credential(name, value);
    if (!refers_to_others || !is_variable_name(name)) {
      import_.add_variable(variable, name, value, spec_.env);
    } else if (!import_.request().typed_variables.contains(name)) {
      prelude.set(name, word_with_variables(value));
    }
  }

  void read_secret(const Field& secret) {
    const auto fields = job_json_fields(secret, {"name", "value", "valueSecretReference"});
    std::string value;
    fields.read("value", value);
    const auto& name = fields.required("name").text();
    import_.add_secret(name, value);
    for (const auto& field : fields.unread()) {
      import_.ignore(field, fmt::format("train reads no key vault, so the value is that of ${} in your shell", name));
    }
  }

  const Fields& envelope_;
  const Fields& fields_;
  JobImport import_;
  JobSpec& spec_ = import_.spec;
};

}  // namespace

std::optional<NativeJob> read_native_job(const NativeFile& file, const NativeRequest& request) {
  const auto job = file.find_job(is_job_json);
  if (!job) return std::nullopt;
  const auto& mark = properties_of(job->value())["environmentVariables"].find("name", kMetadataVariable);
  if (const auto ours = status_from_metadata(mark["value"].text())) throw rendered_file_error(*job, ours->name);

  const bool is_flat = !job->value().has("properties");
  auto envelope_keys = kEnvelopeKeys;
  append(envelope_keys, is_flat ? property_keys() : Strings{"properties"});
  const auto envelope = fields_with_service_keys(*job, envelope_keys);
  if (is_flat) return JobJsonReader(envelope, envelope, request).read();
  return JobJsonReader(envelope, fields_with_service_keys(envelope.required("properties"), property_keys()), request)
      .read();
}

}  // namespace train::batch_ai
