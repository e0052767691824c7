#include "backends/common/kubernetes/doctor/storage_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "backends/common/kubernetes/client/lookup.hpp"
#include "backends/common/kubernetes/render/storage.hpp"
#include "core/base/digest.hpp"
#include "core/storage/grantor.hpp"
#include "core/storage/path_map.hpp"
#include "core/submit/job_dir.hpp"

namespace train::k8s {
namespace {

constexpr Kind kCsiDriverKind{
    .name = "CSIDriver", .api_version = "storage.k8s.io/v1", .plural = "csidrivers", .namespaced = false};

std::string how_to_install_driver(Uri::Kind kind) {
  switch (kind) {
    case Uri::Kind::azure_blob: return "az aks update --enable-blob-driver";
    case Uri::Kind::azure_files: return "az aks update --enable-file-driver";
    case Uri::Kind::gcs: return "enable the add-on GcsFuseCsiDriver";
    default: return "install the Mountpoint for Amazon S3 add-on";
  }
}

bool is_default_storage_class(const Value& storage_class) {
  return annotation(storage_class, "storageclass.kubernetes.io/is-default-class") == "true";
}

class MountChecker {
 public:
  MountChecker(Api& api, const JobSpec& spec, const Settings& settings, CheckReport& report)
      : api_(api), spec_(spec), settings_(settings), report_(report) {
    // A submit creates these, so they need not exist yet.
    for (const auto& share : settings.new_shares.get()) new_pvcs_.insert(share.pvc);
  }

  void check(const Mount& mount) {
    const auto uri = parse_uri(mount.source);
    const bool is_downloaded = mount.is_copy && has_grants(uri);
    if (is_downloaded) return;
    check_driver(uri.kind);

    if (uri.is_azure() && !copies_azure_key(mount, settings_)) {
      check_key_secret(azure_key_secret(mount, spec_, settings_), uri.account);
    } else if (uri.kind == Uri::Kind::s3) {
      check_pvc(s3_pvc_name(uri), "have an administrator create:\n" + s3_pvc_manifest(uri, api_.access().name_space));
    } else if (uri.kind == Uri::Kind::pvc) {
      check_pvc(uri.container, "create it, or give --new-share " + uri.container);
    }
  }

 private:
  // Nothing if there is no more to report: the mount needs no such object, it was checked before, or we may not read
  // it. A Secret is checked once for each storage `account`.
  std::optional<ObjectLookup> look_up_once(const std::string& subject, const Kind& kind, const std::string& name,
                                           const std::string& account = {}) {
    if (name.empty()) return std::nullopt;
    const bool is_new = checked_.insert(fmt::format("{}/{}/{}", kind.name, name, account)).second;
    if (!is_new) return std::nullopt;

    auto lookup = look_up_object(api_, kind, name);
    if (!lookup.forbidden()) return lookup;
    report_.unknown(subject, fmt::format("you may not check that {} exists", name));
    return std::nullopt;
  }

  void check_driver(Uri::Kind kind) {
    const auto name = csi_driver_for(kind);
    const auto driver = look_up_once("storage driver", kCsiDriverKind, name);
    if (!driver) return;

    if (driver->found()) {
      report_.pass("storage driver", name);
    } else {
      report_.fail("storage driver", name + " is not installed", how_to_install_driver(kind));
    }
  }

  void check_key_secret(const std::string& name, const std::string& account) {
    const auto secret = look_up_once("storage secret", kSecret, name, account);
    if (!secret) return;

    const auto fix = fmt::format("create it with the keys {}={} and {}, or give --copy-storage-key",
                                 kAzureAccountNameKey, account, kAzureAccountKeyKey);
    if (secret->missing()) {
      report_.fail("storage secret", fmt::format("the Secret {} does not exist", name), fix);
      return;
    }

    const auto its_account = trim(from_base64(secret->object["data"][kAzureAccountNameKey].text()).value_or(""));
    if (its_account == account) {
      report_.pass("storage secret", name);
    } else {
      const auto detail = fmt::format("the Secret {} is for the account '{}', not {}", name, its_account, account);
      report_.fail("storage secret", detail, fix);
    }
  }

  void check_pvc(const std::string& name, const std::string& fix) {
    if (new_pvcs_.contains(name)) return;
    const auto pvc = look_up_once("claim", kPvc, name);
    if (!pvc) return;

    if (pvc->found()) {
      report_.pass("claim", name);
    } else {
      report_.fail("claim", fmt::format("the PVC {} does not exist", name), fix);
    }
  }

  Api& api_;
  const JobSpec& spec_;
  const Settings& settings_;
  CheckReport& report_;
  std::set<std::string> new_pvcs_;
  std::set<std::string> checked_;
};

// A program opens buckets and presigned URLs by itself.
bool gets_mounted(const Uri& uri) { return uri.query.empty() && (uri.is_azure() || uri.kind == Uri::Kind::pvc); }

// The pods log in by other means than this machine does, so only a store that is missing is a failure.
void check_store(Stores& stores, const std::string& subject, const std::optional<Uri>& uri, CheckReport& report) {
  if (!uri) return;
  const bool is_in_cloud = uri->is_azure() || uri->kind == Uri::Kind::gcs || uri->kind == Uri::Kind::s3;
  if (!is_in_cloud) return;

  try {
    // A folder that does not exist, so that the answer is short however much the store holds.
    stores.open(*uri).list(uri->child("train-probe").path, /*recursive=*/false, [](const Entry&) {});
    report.pass(subject, uri->text());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::usage && !error.is_from_service()) throw;
    if (contains(error.what(), "(HTTP 404)")) {
      report.fail(subject, uri->root().text() + " does not exist", "create it, or check its name");
    } else {
      report.unknown(subject, fmt::format("{} was not checked: {}", uri->text(), error.what()));
    }
  }
}

}  // namespace

std::vector<Mount> possible_mounts(const JobSpec& spec) {
  auto mounts = spec.mounts;
  for (auto& mount : mounts) mount.source = apply_map(spec.path_map, mount.source);

  for (const auto& [from, to] : spec.path_map) {
    const auto uri = try_parse_uri(to);
    if (uri && from != to && gets_mounted(*uri)) mounts.push_back({.source = to});
  }

  const auto job_dir = location_in_store(spec, spec.job_dir);
  const bool is_only_saved_to = job_dir && !spec.save_dirs.empty() && has_grants(*job_dir);
  if (job_dir && gets_mounted(*job_dir) && !is_only_saved_to) ensure_mounted(mounts, *job_dir, /*read_only=*/false);
  return mounts;
}

void check_stores(Stores& stores, const JobSpec& spec, CheckReport& report) {
  check_store(stores, "job dir", location_in_store(spec, spec.job_dir), report);
  check_store(stores, "staging", location_in_store(spec, spec.staging), report);
}

void check_mounts(Api& api, const std::vector<Mount>& mounts, const JobSpec& spec, const Settings& settings,
                  CheckReport& report) {
  MountChecker checker(api, spec, settings, report);
  for (const auto& mount : mounts) checker.check(mount);
}

bool lacks_driver_for(Api& api, Uri::Kind kind) {
  return look_up_object(api, kCsiDriverKind, csi_driver_for(kind)).missing();
}

void check_scratch(Api& api, const JobSpec& spec, CheckReport& report) {
  if (spec.scratch.empty()) return;

  const auto classes = api.try_list(kStorageClass, {});
  if (!classes) {
    report.unknown("scratch", "you may not list StorageClasses");
  } else if (std::ranges::none_of(*classes, is_default_storage_class)) {
    report.fail("scratch", "the cluster has no default StorageClass", "mark one as the default");
  }
}

}  // namespace train::k8s
