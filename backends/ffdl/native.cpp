#include "backends/ffdl/native.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backends/common/job_metadata.hpp"
#include "backends/common/native/script.hpp"
#include "backends/common/native/sizes.hpp"
#include "backends/ffdl/images.hpp"
#include "backends/ffdl/settings.hpp"
#include "core/base/redaction.hpp"

// The rules are those of FfDL's code, where its guide says otherwise.
// https://github.com/IBM/FfDL/blob/master/restapi/api_v1/server/manifest.go
namespace train::ffdl {
namespace {

constexpr std::int64_t kUsualCpus = 5;
constexpr std::int64_t kUsualMebibytes = 512;
constexpr std::int64_t kMebibytesForZero = 12 * kKiB;

bool is_manifest(const Value& document) { return document.has("data_stores") || document["framework"].has("command"); }

// FfDL converts a size to decimal megabytes, and then takes that number for MiB. Nothing for a size that it cannot
// read.
std::optional<std::int64_t> mebibytes_of(const std::string& text) {
  static const std::map<std::string, double> kMegabytesIn{
      {"MB", 1}, {"MIB", 1.048576}, {"GB", 1000}, {"GIB", 1073.741824}};
  constexpr std::int64_t kLargestNumber = 100'000'000;
  const auto unit_start = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto number = to_integer(text.substr(0, unit_start));
  const auto unit = kMegabytesIn.find(upper(trim(text.substr(unit_start))));
  if (!number || *number > kLargestNumber || unit == kMegabytesIn.end()) return std::nullopt;
  return *number == 0 ? kMebibytesForZero : std::llround(static_cast<double>(*number) * unit->second);
}

class ManifestReader {
 public:
  ManifestReader(const Field& manifest, const NativeRequest& request)
      : fields_(native_fields(manifest, {"name", "description", "version", "learners", "cpus", "gpus", "gpu_type",
                                         "memory", "storage", "data_stores", "framework", "evaluation_metrics"})),
        import_(request, /*is_at_home=*/request.goes_to("ffdl")) {}

  NativeJob read() {
    spec_.name = fields_.required("name").text();
    fields_.pass_over("version");  // FfDL does not read it either
    if (const auto field = fields_["description"]) import_.ignore(*field, "a job has no description");
    import_.set_nodes(std::max(1, count_under(fields_, "learners", 0, 1)), read_size());

    const auto framework = native_fields(fields_.required("framework"), {"name", "version", "command"});
    const bool has_own_image = read_image(framework);
    read_data_store();
    read_command(framework.required("command"), has_own_image);
    for (const auto& field : fields_.unread()) import_.keep_at_home(field, {field.key()}, field.value());
    return std::move(import_.job);
  }

 private:
  Size read_size() {
    Size size{.memory_bytes = kUsualMebibytes * kMiB};
    const auto cpus = fields_["cpus"];
    if (cpus && cpus->text() != "0") size.millicpus = cpus->parsed(parse_millicpus);
    if (size.millicpus == 0) size.millicpus = kUsualCpus * kMillicpusPerCpu;

    if (const auto field = fields_["memory"]) {
      const auto mebibytes = mebibytes_of(field->text());
      size.memory_bytes = mebibytes.value_or(kUsualMebibytes) * kMiB;
      if (!mebibytes)
        import_.ignore(*field, "FfDL reads only whole MB, MiB, GB and GiB, and gives 512 MiB for the rest");
    }

    size.accelerator.count = count_under(fields_, "gpus", 0, 0);
    if (const auto field = fields_["gpu_type"]) {
      if (size.accelerator.count == 0) import_.ignore(*field, "the job has no GPUs");
      const auto model = replace_all(field->text(), "nvidia-Tesla", "");
      if (size.accelerator.count > 0) size.accelerator.type = known_gpu_type(*field, model, import_);
    }
    return size;
  }

  // True for an image of the user's own.
  bool read_image(const Fields& framework) {
    const auto name = framework.required("name");
    const auto& version = framework.required("version").text();
    if (contains(Strings{"horovod", "pytorchmpi"}, name.text())) throw mpi_error(name, "the framework " + name.text());

    Strings names{"custom"};
    for (const auto& [each, repository] : repository_by_framework()) names.push_back(each);
    const auto chosen = name.choice(names);
    spec_.image = chosen == "custom" ? version : repository_by_framework().at(chosen) + ":" + version;
    return chosen == "custom";
  }

  void read_data_store() {
    const auto stores = fields_.required("data_stores").items();
    if (stores.size() != 1) throw fields_.required("data_stores").error("FfDL takes exactly one data store");
    const auto store = native_fields(stores.front(), {"id", "type", "training_data", "training_results", "connection"});
    const auto type = store.required("type").choice({"mount_cos", "s3_datastore", "mount_volume"});
    const auto data = native_fields(store.required("training_data"), {"container"}).required("container");
    std::optional<Field> results;
    if (const auto field = store["training_results"])
      results = native_fields(*field, {"container"}).required("container");

    std::string root = "s3://";
    if (type != "mount_volume") {
      read_connection(store.required("connection"));
    } else if (import_.is_at_home() && import_.given().job_dir.empty()) {
      import_.keep_at_home(stores.front(), {"data_stores"}, fields_.required("data_stores").value());
      service_sets_result_folder_ = true;
      return;
    } else {
      const auto connection = native_fields(store.required("connection"), {"type", "name", "path"});
      root = trim_trailing(connection.required("path").text(), '/') + "/";
    }

    const bool is_one_bucket = results && results->text() == data.text();
    const auto data_path = "/mnt/data/" + data.text();
    import_.attach(data, {.source = root + data.text(),
                          .path = data_path,
                          .read_only = !is_one_bucket && !import_.runs_here(),
                          .is_copy = type == "s3_datastore" || import_.runs_here()});
    spec_.env["DATA_DIR"] = data_path;
    import_.use_as_job_dir(results.value_or(stores.front()), results ? root + results->text() : "");
    service_sets_result_folder_ = import_.is_at_home() && import_.given().job_dir.empty();
  }

  // The manifest's keys go only to the manifest's endpoint, and the user's only to the user's.
  void read_connection(const Field& field) {
    const auto connection = native_fields(field, {"auth_url", "user_name", "password", "region", "type"});
    const auto& endpoint = connection.required("auth_url").text();
    const auto& access_key = connection.required("user_name").text();
    const auto& secret_key = connection.required("password").text();
    register_secret(access_key);
    register_secret(secret_key);

    if (!import_.is_at_home()) {
      import_.ignore(field, fmt::format("a job reaches buckets with your own S3 login; for these, set "
                                        "AWS_ENDPOINT_URL={} and that store's keys",
                                        endpoint));
    } else if (import_.request().settings.has(kStorageEndpoint)) {
      import_.ignore(field, "with --storage-endpoint, the job gets your own S3 keys");
    } else {
      import_.job.settings.put(kStorageEndpoint, endpoint);
      import_.job.settings.put(kAccessKeyInFile, access_key);
      import_.job.settings.put(kSecretKeyInFile, secret_key);
      connection.read("region", spec_.region);
      import_.ignore_unread(connection);
    }
  }

  [[nodiscard]] Prelude learner_variables() const {
    Prelude prelude;
    prelude.set("MODEL_DIR", "$PWD");
    prelude.set("PYTHONPATH", "${PYTHONPATH:+$PYTHONPATH:}$PWD");
    if (!service_sets_result_folder_) {
      // FfDL makes a folder for each job in the results bucket. A job dir of the user's is that folder itself.
      prelude.set("RESULT_BUCKET_DIR", "${TRAIN_JOB_DIR:-$PWD/results}");
      prelude.set("RESULT_DIR",
                  import_.given().job_dir.empty() ? "$RESULT_BUCKET_DIR/$TRAIN_JOB_NAME" : "$TRAIN_JOB_DIR");
      prelude.set("CHECKPOINT_DIR", "$RESULT_BUCKET_DIR/_wml_checkpoints");
      prelude.add(R"(mkdir -p "$RESULT_DIR")");
    }
    if (import_.is_at_home()) return prelude;

    prelude.set("JOB_STATE_DIR", "$RESULT_DIR");
    prelude.set("LOG_DIR", "$RESULT_DIR/logs");
    prelude.add(R"(mkdir -p "$LOG_DIR")");
    prelude.set("TRAINING_ID", "$TRAIN_JOB_NAME");
    prelude.set("LEARNER_ID", "$((TRAIN_RANK + 1))");
    prelude.set("NUM_LEARNERS", "$TRAIN_WORLD_SIZE");
    prelude.set("GPU_COUNT", fmt::format("{}.000000", spec_.roles.begin()->second.size.accelerator.count));
    // Both a StatefulSet and an Indexed Job call their hosts PREFIX-N.PREFIX.
    prelude.set("LEARNER_NAME_PREFIX", "${MASTER_ADDR#*.}");
    return prelude;
  }

  void read_command(const Field& field, bool has_own_image) {
    // On FfDL a final semicolon would hide the program's failure.
    const auto command = trim_trailing(trim(replace_all(field.text(), "\n", " ")), ';');
    const bool is_distributed = spec_.roles.size() > 1;
    if (is_distributed && starts_mpi(command)) throw mpi_error(field, "this command");
    spec_.program = learner_variables().in_bash(import_.with_arguments(field, command));

    auto& notices = import_.job.notices;
    if (is_distributed) {
      notices.warn(
          "on FfDL the first learner to exit ended the job, and here all have to; one that serves parameters "
          "must stop by itself");
    }
    if (is_distributed && !import_.is_at_home()) {
      notices.warn(
          "the learners share no /job folder here, and only on backend kubernetes does LEARNER_NAME_PREFIX "
          "give their addresses; TF_CONFIG and MASTER_ADDR always do");
    }

    const bool code_is_in_image = has_own_image && command.starts_with("cd /");
    import_.job.needs_project = !code_is_in_image;
    if (code_is_in_image || import_.sends_code() || import_.runs_here()) return;
    if (has_own_image) {
      notices.warn(
          "FfDL took the model's folder as a zip beside the manifest; if the job needs it, give --source FOLDER");
    } else {
      import_.require(field, "FfDL took the code as a zip beside the manifest", "give --source FOLDER");
    }
  }

  Fields fields_;
  JobImport import_;
  JobSpec& spec_ = import_.spec;
  bool service_sets_result_folder_ = false;
};

}  // namespace

std::optional<NativeJob> read_native_job(const NativeFile& file, const NativeRequest& request) {
  const auto manifest = file.find_job(is_manifest);
  if (!manifest) return std::nullopt;
  const auto& document = manifest->value();
  if (status_from_metadata(document["description"].text()))
    throw rendered_file_error(*manifest, document["name"].text());
  return ManifestReader(*manifest, request).read();
}

}  // namespace train::ffdl
