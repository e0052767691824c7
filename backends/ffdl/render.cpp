#include "backends/ffdl/render.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/command_line.hpp"
#include "backends/common/job_metadata.hpp"
#include "backends/common/secret_lookups.hpp"
#include "backends/common/staging.hpp"
#include "core/base/redaction.hpp"
#include "core/catalog/accelerators.hpp"
#include "core/catalog/machines.hpp"
#include "core/launcher/launcher.hpp"
#include "core/os/environment.hpp"

namespace train::ffdl {
namespace {

constexpr std::string_view kStartScript =
#include "backends/ffdl/start.sh.inc"
    ;

// The zip crosses FfDL in one gRPC message of at most 4 MiB, with the manifest.
bool fits_in_zip(const Job& job) { return job.archive && job.archive->size < 4 * kMiB - 512 * kKiB; }

// FfDL turns line breaks into spaces, and Kubernetes rewrites $$ and $(X), before bash reads the text.
std::string quote_for_bash(std::string_view text) {
  const auto is_special = [](char c) { return c == '$' || static_cast<unsigned char>(c) < ' '; };
  if (std::ranges::none_of(text, is_special)) return shell_quote(text);
  std::string quoted = "$'";
  for (const char c : text)
    quoted += is_special(c) || c == '\'' || c == '\\' ? fmt::format("\\x{:02x}", c) : std::string(1, c);
  return quoted + "'";
}

struct Buckets {
  std::string data;
  std::string results;
};

Buckets buckets_of(const Job& job, const std::vector<Mount>& mounts) {
  Buckets buckets{.results = job.results && job.results->kind == Uri::Kind::s3 ? job.results->container : ""};
  for (const auto& mount : mounts) {
    const auto bucket = parse_uri(mount.source).container;
    if (bucket == buckets.results || bucket == buckets.data) continue;
    if (!buckets.data.empty())
      throw usage_error(
          fmt::format("FfDL mounts one bucket of data beside the job dir's, not both {} and {}", buckets.data, bucket));
    buckets.data = bucket;
  }
  if (buckets.data.empty()) buckets.data = buckets.results;
  if (buckets.data.empty() && job.staging && job.staging->kind == Uri::Kind::s3) buckets.data = job.staging->container;
  if (buckets.data.empty())
    throw usage_error("an FfDL job needs a bucket",
                      "give --job-dir s3://BUCKET/PATH, or --mount source=s3://BUCKET,path=/data");
  return buckets;
}

Value data_store(const Buckets& buckets, const JobSpec& spec, const SettingValues& settings) {
  Value connection = Map{
      {"auth_url",
       settings.require(kStorageEndpoint, environment_or("AWS_ENDPOINT_URL_S3", environment_or("AWS_ENDPOINT_URL")))},
      {"user_name", ""},
      {"password", ""}};
  connection.set_if("region", spec.region);
  Value store = Map{{"id", "train"}, {"type", "mount_cos"}, {"training_data", Map{{"container", buckets.data}}}};
  if (!buckets.results.empty()) store.set("training_results", Map{{"container", buckets.results}});
  store.set("connection", std::move(connection));
  return store;
}

Value framework_of(const std::string& image) {
  static const StringMap kStock{{"tensorflow/tensorflow", "tensorflow"},
                                {"pytorch/pytorch", "pytorch"},
                                {"bvlc/caffe", "caffe"},
                                {"caffe2ai/caffe2", "caffe2"},
                                {"opsh2oai/h2o3-ffdl", "h2o3"}};
  if (image.empty())
    throw usage_error("a learner needs an image", "give --image, or --runtime-version for one with TensorFlow");
  const auto parts = split_once(image, ":");
  if (parts && kStock.contains(parts->first)) return Map{{"name", kStock.at(parts->first)}, {"version", parts->second}};
  return Map{{"name", "custom"}, {"version", image}};
}

// Left out, these would mean 5 CPUs and 512 MiB.
void set_size(Value& manifest, const Size& size, Notices& notices) {
  auto [millicpus, memory_bytes] = pod_resources(size);
  if (millicpus == 0 || memory_bytes == 0)
    notices.note("FfDL needs a size, so a learner gets 1 CPU and 4 GiB where --cpu and --memory do not say otherwise");
  if (millicpus == 0) millicpus = 1000;
  if (memory_bytes == 0) memory_bytes = 4 * kGiB;
  manifest.set("gpus", size.accelerator.count);
  if (!size.accelerator.type.empty()) {
    manifest.set("gpu_type", "nvidia-Tesla" + upper(gpu_model(size.accelerator.type)));
    notices.note("on FfDL a GPU type only chooses a queue, not the nodes");
  }
  manifest.set("cpus",
               millicpus % 1000 == 0 ? Value(millicpus / 1000) : Value::decimal(static_cast<double>(millicpus) / 1000));
  // FfDL reads this spelling, and no other, as exactly that many MiB.
  manifest.set("memory", fmt::format("{}MB", (memory_bytes + kMiB - 1) / kMiB));
}

std::string deciding_ranks(const JobSpec& spec) {
  Strings ranks;
  int rank = 0;
  for (const auto& replica : replicas_of(spec)) {
    if (decides_success(spec, replica.role)) ranks.push_back(std::to_string(rank));
    ++rank;
  }
  return join(ranks, ",");
}

}  // namespace

Plan render(const Job& job, const SettingValues& settings) {
  Plan plan{.print = print_body_as_yaml};
  const auto spec = with_one_shape(job.spec, "ffdl", plan.notices);
  const auto role = spec.roles.begin()->first;
  auto mounts = spec.mounts;
  mount_packages(mounts, job, {Uri::Kind::s3});
  std::string code = "code.tar.gz";
  if (job.archive && !fits_in_zip(job)) {
    const auto uri = code_location(job, fmt::format("the code is {} when packed, and FfDL takes a zip of under 4 MiB",
                                                    format_size(job.archive->size)));
    if (uri.kind != Uri::Kind::s3)
      throw usage_error("FfDL cannot read code from " + uri.root().text(), "give --staging-bucket s3://BUCKET");
    upload_code_to(plan, job, uri);
    code = ensure_mounted(mounts, uri, true);
  }

  const auto buckets = buckets_of(job, mounts);
  StringMap places;
  for (const auto& mount : mounts) {
    const auto uri = parse_uri(mount.source);
    places[mount.path] = (uri.container == buckets.results ? R"("$RESULT_BUCKET_DIR")" : R"("$DATA_DIR")") +
                         (uri.path.empty() ? "" : quote_for_bash("/" + uri.path));
  }
  const CommandLineBuilder line(quote_for_bash, places);
  line.report_mounts(mounts, plan.notices);
  warn_of_foreign_buckets(job, "FfDL", plan.notices);
  for (const auto& bucket : job.unmounted) {
    if (bucket.starts_with("s3://"))
      plan.notices.warn(
          fmt::format("FfDL gives the program no keys for {0}; mount it with --mount source={0},path=/data", bucket));
  }
  for (const auto& mount : spec.mounts) {
    if (mount.read_only && parse_uri(mount.source).container == buckets.results)
      plan.notices.ignored("backend ffdl ignores read-only in the job dir's bucket");
  }

  // The manifest has no field for variables.
  Strings start{"env"};
  for (const auto& [name, value] : role_variables(spec, role)) start.push_back(name + "=" + value);
  append(start, {"bash", "start.sh", role_layout(spec), deciding_ranks(spec)});
  if (job.archive) append(start, {"--code", code});
  auto framework = framework_of(image_of(spec, role));
  const auto command = fmt::format("{} {} -- {}", line.words(start), line.options(job, spec, mounts),
                                   line.words(program_words(spec, job.bundle, role, default_python(spec))));
  if (std::ssize(command) > 127 * kKiB)
    throw usage_error("FfDL passes the whole command as one variable, and it is longer than 127 KiB",
                      "send long arguments with --file");
  if (redact(command) != command)
    plan.notices.warn("the command holds a signed URL, and FfDL prints it to the job's log");
  framework.set("command", command);

  plan.body = Map{{"name", spec.name},
                  {"description", encode_metadata(job)},
                  {"version", "1.0"},
                  {"learners", replica_count(spec)}};
  set_size(plan.body, spec.roles.at(role).size, plan.notices);
  plan.body.slot("data_stores").push(data_store(buckets, spec, settings));
  reserve_secret(plan, {.keys = {"data_stores", "0", "connection", "user_name"}}, s3_access_key_id());
  reserve_secret(plan, {.keys = {"data_stores", "0", "connection", "password"}}, s3_secret_access_key());
  plan.body.set("framework", std::move(framework));
  if (!spec.overlay.empty()) merge_into(plan.body, spec.overlay);
  plan.submit_only_steps.push_back(fmt::format(
      "send a zip of the launcher{}", fits_in_zip(job) ? " and " + count_of(job.bundle.files.size(), "file") : ""));
  return plan;
}

std::string model_zip(const Job& job) {
  StringMap files{{"start.sh", std::string(kStartScript)},
                  {"launcher.sh", launcher_script(job.spec, job.bundle, {.supervises = true, .moves_paths = true})}};
  if (fits_in_zip(job)) files["code.tar.gz"] = job.archive->file->read_at(0, job.archive->size);
  return zip(files);
}

}  // namespace train::ffdl
