#include "backends/ffdl/render.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backends/common/command_line.hpp"
#include "backends/common/image.hpp"
#include "backends/common/job_metadata.hpp"
#include "backends/common/secret_lookups.hpp"
#include "backends/common/staging.hpp"
#include "backends/common/stored_record.hpp"
#include "backends/ffdl/images.hpp"
#include "backends/ffdl/model_zip.hpp"
#include "backends/ffdl/status.hpp"
#include "core/base/percent.hpp"
#include "core/base/redaction.hpp"
#include "core/catalog/accelerators.hpp"
#include "core/catalog/machines.hpp"
#include "core/launcher/launcher.hpp"
#include "core/spec/replicas.hpp"

namespace train::ffdl {
namespace {

// Before bash reads a command, FfDL turns line breaks into spaces, and Kubernetes rewrites $$ and $(X).
bool is_altered_on_the_way(char c) { return c == '$' || static_cast<unsigned char>(c) < ' '; }

// Such characters are hidden as \xNN, in bash's $'...' quoting.
std::string quote_for_bash(std::string_view text) {
  if (std::ranges::none_of(text, is_altered_on_the_way)) return shell_quote(text);

  std::string escaped;
  for (const char c : text) {
    if (is_altered_on_the_way(c) || c == '\'' || c == '\\') {
      escaped += fmt::format("\\x{:02x}", c);
    } else {
      escaped += c;
    }
  }
  return "$'" + escaped + "'";
}

// FfDL mounts two buckets, which may be the same.
struct Buckets {
  std::string data;
  // Empty for a job with no job dir in S3.
  std::string results;
};

// Empty for a place outside S3.
std::string bucket_of(const std::optional<Uri>& uri) { return uri && uri->kind == Uri::Kind::s3 ? uri->container : ""; }

Buckets choose_buckets(const Job& job, const std::vector<Mount>& mounts) {
  Buckets buckets{.results = bucket_of(job.results)};
  for (const auto& mount : mounts) {
    const auto bucket = parse_uri(mount.source).container;
    if (bucket == buckets.results || bucket == buckets.data) continue;
    if (!buckets.data.empty()) {
      throw usage_error(
          fmt::format("FfDL mounts one data bucket besides the job dir's, not both {} and {}", buckets.data, bucket));
    }
    buckets.data = bucket;
  }

  // FfDL requires a data bucket, also of a job that reads none.
  if (buckets.data.empty()) buckets.data = buckets.results;
  if (buckets.data.empty()) buckets.data = bucket_of(job.staging);
  if (buckets.data.empty()) {
    throw usage_error("an FfDL job needs a bucket",
                      "give --job-dir s3://BUCKET/PATH, or --mount source=s3://BUCKET,path=/data");
  }
  return buckets;
}

Value framework_of(const std::string& image) {
  for (const auto& [name, repository] : repository_by_framework()) {
    if (image.starts_with(repository + ":")) return Map{{"name", name}, {"version", cut(image, ":").second}};
  }
  return Map{{"name", "custom"}, {"version", image}};
}

Value cpu_count(std::int64_t millicpus) {
  if (millicpus % kMillicpusPerCpu == 0) return millicpus / kMillicpusPerCpu;
  return Value::decimal(static_cast<double>(millicpus) / kMillicpusPerCpu);
}

// The ranks whose success the job waits for, as in "0,1,2".
std::string deciding_ranks(const JobSpec& spec) {
  Strings ranks;
  int rank = 0;
  for (const auto& replica : replicas_of(spec)) {
    if (decides_success(spec, replica.role)) ranks.push_back(std::to_string(rank));
    ++rank;
  }
  return join(ranks, ",");
}

SecretLookup with_known_value(SecretLookup secret, const std::string& value) {
  if (!value.empty()) secret.fetch = [value](Context&) { return value; };
  return secret;
}

class Renderer {
 public:
  Renderer(const Job& job, const Settings& settings)
      : job_(job),
        settings_(settings),
        spec_(with_one_machine_size(job.spec, "ffdl", plan_.notices)),
        role_(spec_.roles.begin()->first),
        mounts_(spec_.mounts) {}

  Plan render() {
    mount_packages(mounts_, job_, {Uri::Kind::s3});
    const auto code_path = place_code();
    const bool overlay_has_the_store = spec_.overlay.has("data_stores") && mounts_.empty() && !job_.staging;
    const auto buckets = overlay_has_the_store ? Buckets() : choose_buckets(job_, mounts_);
    const CommandLineBuilder line(quote_for_bash, mount_expressions(buckets));
    report_storage(line, buckets);

    auto framework = framework_of(require_image(spec_, role_, "an FfDL job"));
    framework.set("command", command(line, code_path));

    plan_.body = Map{
        {"name", spec_.name}, {"description", description()}, {"version", "1.0"}, {"learners", replica_count(spec_)}};
    add_size();
    if (!overlay_has_the_store) add_data_store(buckets);
    plan_.body.set("framework", std::move(framework));
    if (!spec_.overlay.empty()) merge_into(plan_.body, spec_.overlay);

    const auto code = code_fits_in_zip(job_) ? " and " + count_of(job_.bundle.files.size(), "file") : "";
    plan_.submit_only_steps.push_back("send a zip of the launcher" + code);
    return std::move(plan_);
  }

 private:
  // Returns the archive's path in a learner, or "" for a job without code.
  std::string place_code() {
    if (!job_.archive) return {};
    if (code_fits_in_zip(job_)) return kArchiveFile;

    const auto why = fmt::format("the code is {} when packed, and FfDL requires a zip of under 4 MiB",
                                 format_size(job_.archive->size));
    const auto location = code_location(job_, why);
    if (location.kind != Uri::Kind::s3) {
      throw usage_error("FfDL cannot read code from " + location.root().text(), "give --staging-bucket s3://BUCKET");
    }
    upload_code_to(plan_, job_, location);
    return ensure_mounted(mounts_, location, /*read_only=*/true);
  }

  std::string description() {
    // Inside FfDL, the list of all a user's jobs has to fit in one gRPC message of 4 MiB.
    const auto record =
        encode_stored_record(record_with_code_location(job_, plan_), {.max_bytes = 4 * kKiB}, plan_.notices);
    const auto metadata = encode_metadata(job_);
    // Only what would end the field is escaped, so that a dry run can be read.
    return record.empty() ? metadata
                          : fmt::format("{}&{}={}", metadata, kRecordKey, url_encode(record, R"({}[]":,/@=+)"));
  }

  // For each mount's path, the text that bash expands to its place in a learner.
  [[nodiscard]] StringMap mount_expressions(const Buckets& buckets) const {
    StringMap expressions;
    for (const auto& mount : mounts_) {
      const auto uri = parse_uri(mount.source);
      std::string expression = uri.container == buckets.results ? R"("$RESULT_BUCKET_DIR")" : R"("$DATA_DIR")";
      if (!uri.path.empty()) expression += quote_for_bash("/" + uri.path);
      expressions[mount.path] = expression;
    }
    return expressions;
  }

  void report_storage(const CommandLineBuilder& line, const Buckets& buckets) {
    line.report_mounts(mounts_, plan_.notices);
    warn_of_foreign_buckets(job_, "FfDL", plan_.notices);

    for (const auto& bucket : job_.unmounted) {
      if (!bucket.starts_with("s3://")) continue;
      plan_.notices.warn(
          fmt::format("FfDL gives the program no keys for {0}; mount it with --mount source={0},path=/data", bucket));
    }
    for (const auto& mount : spec_.mounts) {
      if (mount.read_only && parse_uri(mount.source).container == buckets.results) {
        plan_.notices.ignored("backend ffdl ignores read-only in the job dir's bucket");
      }
    }
  }

  std::string command(const CommandLineBuilder& line, const std::string& code_path) {
    // The manifest has no field for variables.
    Strings start{"env"};
    for (const auto& [name, value] : role_variables(spec_, role_)) start.push_back(name + "=" + value);
    append(start, {"bash", kStartFile, role_layout(spec_), deciding_ranks(spec_)});
    if (job_.archive) append(start, {"--code", code_path});

    const auto program = program_command(spec_, job_.bundle, role_, default_python(spec_));
    auto text = fmt::format("{} {} -- {}", line.words(start), line.options(job_, spec_, mounts_), line.words(program));

    // Linux allows 128 KiB for a variable, with its name.
    constexpr std::int64_t kMaxLength = 127 * kKiB;
    if (std::ssize(text) > kMaxLength) {
      throw usage_error("FfDL passes the whole command as one variable, and it is longer than 127 KiB",
                        "send long arguments with --file");
    }
    if (redact(text) != text) {
      plan_.notices.warn("the command contains a presigned URL, and FfDL prints it to the job's log");
    }
    return text;
  }

  void add_size() {
    const auto& size = spec_.roles.at(role_).size;
    auto resources = pod_resources(size);
    // FfDL's own defaults are 5 CPUs and 512 MiB.
    if (resources.millicpus == 0 || resources.memory_bytes == 0) {
      plan_.notices.note(
          "FfDL needs a size, so a learner gets 1 CPU and 4 GiB where --cpu and --memory do not say otherwise");
    }
    if (resources.millicpus == 0) resources.millicpus = kMillicpusPerCpu;
    if (resources.memory_bytes == 0) resources.memory_bytes = 4 * kGiB;

    plan_.body.set("gpus", size.accelerator.count);
    if (!size.accelerator.type.empty()) {
      plan_.body.set("gpu_type", "nvidia-Tesla" + upper(gpu_model(size.accelerator.type)));
      plan_.notices.note("on FfDL a GPU type only chooses a queue, not the nodes");
    }
    plan_.body.set("cpus", cpu_count(resources.millicpus));

    // FfDL reads this spelling, and no other, as exactly that many MiB.
    const auto mebibytes_rounded_up = (resources.memory_bytes + kMiB - 1) / kMiB;
    plan_.body.set("memory", fmt::format("{}MB", mebibytes_rounded_up));
  }

  void add_data_store(const Buckets& buckets) {
    Value store = Map{{"id", "train"}, {"type", "mount_cos"}, {"training_data", Map{{"container", buckets.data}}}};
    if (!buckets.results.empty()) store.set("training_results", Map{{"container", buckets.results}});

    // FfDL takes the S3 access key as a user name and a password. A submit fills them in.
    Value connection = Map{{"auth_url", settings_.storage_endpoint.get()}, {"user_name", ""}, {"password", ""}};
    connection.set_unless_empty("region", spec_.region);
    store.set("connection", std::move(connection));
    plan_.body.slot("data_stores").push(std::move(store));

    reserve_secret(plan_, in_connection("user_name"), with_known_value(s3_access_key_id(), settings_.access_key));
    reserve_secret(plan_, in_connection("password"), with_known_value(s3_secret_access_key(), settings_.secret_key));
  }

  static PlanPath in_connection(const std::string& key) { return {.keys = {"data_stores", "0", "connection", key}}; }

  const Job& job_;
  const Settings& settings_;
  Plan plan_{.print = print_body_as_yaml};
  // The job's spec with one size for all roles, so that `role_` stands for every one of them.
  JobSpec spec_;
  RoleKind role_;
  // The job's own, and those for its code and packages.
  std::vector<Mount> mounts_;
};

}  // namespace

Plan render(const Job& job, const Settings& settings) { return Renderer(job, settings).render(); }

}  // namespace train::ffdl
