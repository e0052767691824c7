#include "cli/flags/common_flags.hpp"
#include "cli/flags/local_paths.hpp"
#include "cli/flags/splitting.hpp"
#include "cli/job/job_flags.hpp"
#include "core/catalog/accelerators.hpp"
#include "core/spec/by_path.hpp"

// Where a job runs, on what machines, and with what storage.
namespace train::cli {
namespace {

void set_region(JobSpecBuilder& builder, const FlagValue& value) { builder.spec.region = value.text(); }

void set_nodes(JobSpecBuilder& builder, const FlagValue& value) { builder.roles.set_nodes(replica_count_in(value, 1)); }

void set_has_chief(JobSpecBuilder& builder, const FlagValue& value) { builder.roles.set_has_chief(value.is_on()); }

void set_cpu(JobSpecBuilder& builder, const FlagValue& value) {
  builder.roles.set_millicpus(parse_millicpus(value.text()));
}

void set_memory(JobSpecBuilder& builder, const FlagValue& value) {
  builder.roles.set_memory(parse_bytes(value.text()));
}

// "t4:2", "t4" or "2".
Accelerator parse_gpus(const std::string& text) {
  constexpr int kMaxGpus = 1024;
  const auto parse_gpu_count = [](const std::string& count) {
    return static_cast<int>(parse_integer(count, 0, kMaxGpus));
  };
  if (const auto parts = split_once(text, ":")) return {parse_gpu_type(parts->first), parse_gpu_count(parts->second)};
  if (to_integer(text)) return {.count = parse_gpu_count(text)};
  return {parse_gpu_type(text), 1};
}

void set_gpus(JobSpecBuilder& builder, const FlagValue& value) {
  const auto gpus = parse_gpus(value.text());
  builder.roles.set_gpus_for_all(gpus.count == 0 ? Accelerator() : gpus);
}

void set_tpu(JobSpecBuilder& builder, const FlagValue& value) {
  auto& tpu = builder.tpu();
  if (!tpu.type.empty()) {
    // An earlier layer's topology and worker count belonged to the type that it named.
    tpu = {.slices = tpu.slices, .tf_version = tpu.tf_version};
    builder.spec.roles.erase(RoleKind::worker);
  }
  tpu.type = value.text();
}

void set_tpu_topology(JobSpecBuilder& builder, const FlagValue& value) { builder.tpu().topology = value.text(); }

void set_chips_per_host(JobSpecBuilder& builder, const FlagValue& value) {
  builder.tpu().chips_per_host = replica_count_in(value, 1);
}

void set_slices(JobSpecBuilder& builder, const FlagValue& value) {
  builder.tpu().slices = replica_count_in(value, 1);
  builder.roles.note_slices_flag();
}

void set_job_dir(JobSpecBuilder& builder, const FlagValue& value) { builder.spec.job_dir = value.text(); }

void set_pass_job_dir(JobSpecBuilder& builder, const FlagValue& value) { builder.spec.pass_job_dir = value.is_on(); }

void add_mount(JobSpecBuilder& builder, const FlagValue& value) {
  const auto fields = value.record({"source", "path", "read-only", "mode", "secret"});
  if (!fields.contains("source") || !fields.contains("path"))
    throw usage_error("both source=URI and path=DIR are required");
  const Mount mount{.source = fields.at("source"),
                    .path = fields.at("path"),
                    .read_only = fields.contains("read-only") && parse_boolean(fields.at("read-only")),
                    .is_copy = fields.contains("mode") && parse_mount_mode_is_copy(fields.at("mode")),
                    .secret = lookup(fields, "secret")};
  builder.spec.mounts.push_back(mount);
}

std::optional<Span> find_mount_source(const std::string& item) { return find_record_value(item, "source"); }

void add_mapping(JobSpecBuilder& builder, const FlagValue& value) {
  const auto [from, to] = split_mapping(value.text());
  if (from.empty() || to.empty()) throw usage_error("one side of FROM=TO is empty", "is a shell variable unset?");
  builder.spec.path_map[from] = to;
}

void set_storage_secret(JobSpecBuilder& builder, const FlagValue& value) { builder.spec.storage_secret = value.text(); }

void add_scratch(JobSpecBuilder& builder, const FlagValue& value) {
  const auto fields = value.record(Strings{"size", "path"});
  if (fields.size() != 2) throw usage_error("both keys are required, as in size=100Gi,path=/scratch");
  put_by_path(builder.spec.scratch, Scratch{parse_bytes(fields.at("size")), fields.at("path")});
}

void add_save_dir(JobSpecBuilder& builder, const FlagValue& value) {
  // A target and the command line may both name it.
  auto& folders = builder.spec.save_dirs;
  add_once(folders, value.text());
}

void set_keep_logs(JobSpecBuilder& builder, const FlagValue& value) { builder.spec.keeps_logs = value.is_on(); }

}  // namespace

const Flag kRegionFlag = setting_flag(kWhereGroup, kRegion).rare();

JobFlags resource_flags() {
  return {
      {kRegionFlag, set_region},

      {text_flag(kSizeGroup, "nodes", "N", "How many replicas: a chief and N-1 workers").everyday(), set_nodes},
      {toggle_flag(kSizeGroup, "chief", "Whether the first node is a chief; --no-chief makes all of them workers"),
       set_has_chief},
      {text_flag(kSizeGroup, "cpu", "N", "CPUs for each replica, such as 4 or 500m").everyday(), set_cpu},
      {text_flag(kSizeGroup, "memory", "SIZE", "Memory for each replica, such as 16Gi").everyday(), set_memory},
      {text_flag(kSizeGroup, "gpu", "[TYPE:]N", "GPUs for each replica except parameter servers, such as t4:2")
           .everyday(),
       set_gpus},
      {text_flag(kSizeGroup, "tpu", "TYPE", "A TPU slice, such as v5litepod-16; it sets the number of nodes")
           .everyday(),
       set_tpu},
      {text_flag(kSizeGroup, "tpu-topology", "SHAPE",
                 "The slice's topology, such as 4x4x8, if not the default for its size")
           .for_backends_with(Feature::tpus),
       set_tpu_topology},
      {text_flag(kSizeGroup, "tpu-chips-per-host", "N",
                 "Chips on each TPU host; 4 spreads an eight-chip slice over two hosts")
           .for_backends_with(Feature::tpus),
       set_chips_per_host},
      {text_flag(kSizeGroup, "num-slices", "N", "How many TPU slices").for_backends_with(Feature::tpus), set_slices},

      {text_flag(kDataGroup, "job-dir", "URI", "Where the job writes its results").everyday().path_or_uri(),
       set_job_dir},
      {toggle_flag(kDataGroup, "pass-job-dir",
                   "Whether --job-dir is added to the program's arguments (default: for a module)"),
       set_pass_job_dir},
      {record_flag(kDataGroup, "mount", "source=URI,path=DIR",
                   "Mount storage; or mode=copy, read-only=true, secret=NAME")
           .everyday()
           .repeating()
           .path_or_uri(find_mount_source),
       add_mount},
      {kMap, add_mapping},
      {text_flag(kDataGroup, "storage-secret", "NAME", "The Secret in the cluster that holds the storage key")
           .for_backends_with(Feature::storage_secret),
       set_storage_secret},
      {record_flag(kDataGroup, "scratch", "size=SIZE,path=DIR", "An empty disk for each replica")
           .for_backends_with(Feature::scratch)
           .repeating(),
       add_scratch},
      {text_flag(kDataGroup, "save-dir", "DIR", "Copy this folder to the job dir, now and then and at the end")
           .for_backends_with(Feature::save_dirs)
           .repeating(),
       add_save_dir},
      {toggle_flag(kDataGroup, "keep-logs", "Keep every replica's whole log in the job dir (default: for `run`)")
           .for_backends_with(Feature::kept_logs),
       set_keep_logs},
  };
}

}  // namespace train::cli
