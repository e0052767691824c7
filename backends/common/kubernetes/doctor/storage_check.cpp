#include "backends/common/kubernetes/doctor/storage_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

#include "backends/common/kubernetes/client/lookup.hpp"
#include "backends/common/kubernetes/render/storage.hpp"
#include "core/base/digest.hpp"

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
    for (const auto& share : settings.new_shares.get()) skipped_names_.insert(share.pvc);
  }

  void check(const Mount& mount) {
    const auto uri = parse_uri(mount.source);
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
  // Nothing if there is nothing to report: the mount needs no such object, it was checked before, or we may not read
  // it.
  std::optional<ObjectLookup> look_up_once(const Kind& kind, const std::string& name) {
    if (name.empty() || skipped_names_.contains(name)) return std::nullopt;
    skipped_names_.insert(name);

    auto lookup = look_up_object(api_, kind, name);
    if (lookup.forbidden()) return std::nullopt;
    return lookup;
  }

  void check_driver(Uri::Kind kind) {
    const auto name = csi_driver_for(kind);
    const auto driver = look_up_once(kCsiDriverKind, name);
    if (!driver) return;

    if (driver->found()) {
      report_.pass("storage driver", name);
    } else {
      report_.fail("storage driver", name + " is not installed", how_to_install_driver(kind));
    }
  }

  void check_key_secret(const std::string& name, const std::string& account) {
    const auto secret = look_up_once(kSecret, name);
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
    const auto pvc = look_up_once(kPvc, name);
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
  std::set<std::string> skipped_names_;
};

}  // namespace

void check_mounts(Api& api, const std::vector<Mount>& mounts, const JobSpec& spec, const Settings& settings,
                  CheckReport& report) {
  MountChecker checker(api, spec, settings, report);
  for (const auto& mount : mounts) checker.check(mount);
}

void check_scratch(Api& api, const JobSpec& spec, CheckReport& report) {
  if (spec.scratch.empty()) return;

  const auto classes = api.try_list(kStorageClass, {});
  if (classes && std::ranges::none_of(*classes, is_default_storage_class)) {
    report.fail("scratch", "the cluster has no default StorageClass", "mark one as the default");
  }
}

}  // namespace train::k8s
