#include "backends/common/kubernetes/render/code_delivery.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/objects.hpp"
#include "backends/common/kubernetes/render/overlay.hpp"
#include "backends/common/kubernetes/render/storage.hpp"
#include "backends/common/staging.hpp"
#include "core/base/digest.hpp"
#include "core/spec/names.hpp"

namespace train::k8s {
namespace {

// Under a ConfigMap's limit of 1 MiB, with room for the launcher.
constexpr std::int64_t kCodePartBytes = 1000 * kKiB;
// The parts are files code.0, code.1 and so on. The launcher joins all files whose names start with this.
constexpr const char* kCodePartPrefix = "code.";
constexpr std::size_t kContentHashLength = 8;

// A shell replaces itself with a single command, but stays as the parent of several.
bool shell_stays_as_parent(const Program& program) {
  return program.kind == Program::Kind::shell && program.words[0].find_first_of(";&|(\n") != std::string::npos;
}

bool group_needs_launcher(const Job& job, const Layout& layout, const PodGroup& group) {
  const auto& program = program_of(job.spec, group.role);
  // The launcher cannot start an entrypoint, which only the image knows.
  if (program.is_entrypoint()) return false;

  // A pod can read its index, but cannot add an offset to it.
  const bool rank_needs_no_arithmetic =
      group.jobs == 1 && has_one_role(job.spec, group) && (group.pods == 1 || group.first_rank == 0);
  // As PID 1, the launcher passes SIGTERM on to the program and to a shell's children, and keeps an eviction from
  // looking like success.
  const bool needs_init_process = !layout.can_share_processes || shell_stays_as_parent(program) || job.spec.spot;
  return needs_preparation(job.spec, job.bundle) || !rank_needs_no_arithmetic || needs_init_process ||
         collects_metrics(job.spec, job.bundle);
}

bool needs_launcher(const Job& job, const Layout& layout) {
  return std::ranges::any_of(layout.groups,
                             [&](const PodGroup& group) { return group_needs_launcher(job, layout, group); });
}

void add_code_part(Value& config_map, const Archive& code, std::int64_t part) {
  const auto bytes = code.file->read_at(part * kCodePartBytes, kCodePartBytes);
  config_map.slot("binaryData").set(fmt::format("{}{}", kCodePartPrefix, part), to_base64(bytes));
}

class CodeDeliveryBuilder {
 public:
  CodeDeliveryBuilder(const Job& job, const Settings& settings, Cloud cloud, const Layout& layout,
                      const Transfers& transfers, std::vector<Mount>& mounts, Plan& plan)
      : job_(job),
        settings_(settings),
        is_plain_job_(*layout.kind == kJob),
        cloud_(cloud),
        transfers_(transfers),
        mounts_(mounts),
        plan_(plan) {}

  CodeDelivery deliver(std::int64_t inline_limit) {
    const Archive* inline_code = nullptr;
    if (job_.archive) {
      const Archive& archive = *job_.archive;
      if (static_cast<std::int64_t>(archive.size) <= inline_limit) {
        inline_code = &archive;
        add_options({"--code", fmt::format("{}/{}", kLaunchFolder, kCodePartPrefix)});
      } else {
        const auto location = upload(archive, inline_limit);
        add_options({"--code", launcher_source(location)});
      }
      add_options({"--digest", archive.digest});
    }

    for (const auto& [name, location] : job_.bundle.remote_files) {
      add_options({"--from", launcher_source(location), "--fetch", name});
    }

    if (job_.search_name.empty()) {
      add_config_maps(inline_code);
    } else {
      add_config_maps_of_trial(inline_code);
    }
    return std::move(delivery_);
  }

 private:
  void add_options(const Strings& options) { append(delivery_.launcher_options, options); }

  // Has a submit put the archive in storage, and returns where.
  std::string upload(const Archive& archive, std::int64_t inline_limit) {
    const auto reason = fmt::format(
        "the code is {} when packed, and only {} can be sent with the job (--inline-code-limit, at most 8Mi)",
        format_size(archive.size), format_size(inline_limit));
    const auto uri = code_location(job_, reason);
    upload_code_to(plan_, job_, uri);
    return uri.query.empty() ? uri.text() : uri.text() + "?" + uri.query;
  }

  // Whether the pods are known to be able to mount `uri`.
  [[nodiscard]] bool can_mount(const Uri& uri) const {
    const bool has_shared_access_signature = !uri.query.empty();
    if (has_shared_access_signature) return false;
    if (mounted_path(mounts_, uri)) return true;
    if (uri.is_azure()) return has_azure_login(job_.spec, settings_);
    if (uri.kind == Uri::Kind::gcs) return cloud_ == Cloud::gke;
    return uri.kind == Uri::Kind::pvc || uri.kind == Uri::Kind::nfs;
  }

  // How the launcher finds a stored file: by its path in a mount, or by env:VARIABLE for a URL in that variable.
  // A mount is preferred, because a presigned URL expires.
  std::string launcher_source(const std::string& location) {
    const auto uri = try_parse_uri(location);
    if (uri && can_mount(*uri)) return ensure_mounted(mounts_, *uri, /*read_only=*/true);

    const auto variable = fmt::format("TRAIN_LINK_{}", delivery_.downloads.size());
    delivery_.downloads[variable] = location;
    return "env:" + variable;
  }

  [[nodiscard]] LauncherFeatures launcher_features() const {
    auto features = transfers_.features;
    // A pod that runs the launcher has it as PID 1, unless the user's overlay puts another process there.
    features.supervises = !shares_process_namespace(job_.spec);
    features.prints_start_line = true;
    features.relays_output = true;
    features.downloads = !delivery_.downloads.empty();
    return features;
  }

  // The first holds the launcher. Each holds one part of `inline_code`, which may be null.
  void add_config_maps(const Archive* inline_code) {
    const auto script = launcher_script(job_.spec, job_.bundle, launcher_features());
    const auto code_bytes = inline_code ? static_cast<std::int64_t>(inline_code->size) : 0;
    const auto part_count = std::max<std::int64_t>(1, (code_bytes + kCodePartBytes - 1) / kCodePartBytes);

    // Named by content, so that a pod never gets the code of an earlier job with the same name.
    const auto content = inline_code ? script + inline_code->digest : script;
    const auto hash = sha256_hex(content).substr(0, kContentHashLength);

    for (std::int64_t part = 0; part < part_count; ++part) {
      const auto name = fmt::format("{}-code-{}-{}", dns_name(job_.spec.name), hash, part);
      auto config_map = new_object(kConfigMap, name, job_.spec, settings_);
      config_map.set("immutable", true);
      if (part == 0) config_map.slot("data").set(kLauncherFile, script);
      if (inline_code) add_code_part(config_map, *inline_code, part);

      plan_.owned.push_back(std::move(config_map));
      delivery_.config_maps.push_back(name);
    }
  }

  // A search's trials share their code. A Job needs no launcher of its own either; the other kinds do, since a cancel
  // deletes it to keep them from starting again. So does a job with grants, whose pods wait for those by waiting for
  // it.
  void add_config_maps_of_trial(const Archive* inline_code) {
    if (is_plain_job_ && !transfers_.features.uses_grants) {
      const auto script = launcher_script(job_.spec, job_.bundle, launcher_features());
      add_shared_config_map(fmt::format("{}-search-launcher-{}", dns_name(job_.search_name),
                                        sha256_hex(script).substr(0, kContentHashLength)))
          .slot("data")
          .set(kLauncherFile, script);
    } else {
      add_config_maps(nullptr);
    }
    for (std::int64_t part = 0; inline_code && part * kCodePartBytes < static_cast<std::int64_t>(inline_code->size);
         ++part) {
      auto& config_map = add_shared_config_map(search_code_name(job_.search_name, inline_code->digest, part));
      add_code_part(config_map, *inline_code, part);
      delivery_.shared_code.push_back(name_of_object(config_map));
    }
  }

  Value& add_shared_config_map(const std::string& name) {
    const auto search = dns_name(job_.search_name);
    auto config_map = new_object(kConfigMap, name, job_.spec, settings_);
    config_map.slot("metadata").set("labels", Map{{kManagedByLabel, "train"}, {kSearchLabel, search}});
    config_map.set("immutable", true);
    delivery_.config_maps.push_back(name_of_object(config_map));
    return plan_.shared.emplace_back(std::move(config_map));
  }

  const Job& job_;
  const Settings& settings_;
  bool is_plain_job_;
  Cloud cloud_;
  const Transfers& transfers_;
  std::vector<Mount>& mounts_;
  Plan& plan_;
  CodeDelivery delivery_;
};

}  // namespace

std::string search_code_name(const std::string& search_name, const std::string& digest, std::int64_t part) {
  return fmt::format("{}-search-code-{}-{}", dns_name(search_name), digest.substr(0, kContentHashLength), part);
}

CodeDelivery deliver_code(const Job& job, const Settings& settings, Cloud cloud, const Layout& layout,
                          const Transfers& transfers, std::vector<Mount>& mounts, Plan& plan) {
  // Read first, so that a malformed limit is reported for a job without code too.
  const auto inline_limit = settings.inline_code_limit.get();
  if (!needs_launcher(job, layout) && !transfers.need_launcher()) return {};
  return CodeDeliveryBuilder(job, settings, cloud, layout, transfers, mounts, plan).deliver(inline_limit);
}

}  // namespace train::k8s
