#include "backends/common/kubernetes/doctor/storage_check.hpp"

#include <fmt/format.h>

#include "backends/common/kubernetes/render/volumes.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/base/digest.hpp"
#include "core/document/yaml.hpp"

namespace train::k8s {
namespace {

using enum CheckResult::Result;

// Null if it is missing; nothing if we may not look.
std::optional<Value> look_at(Api& api, const Kind& kind, const std::string& name) {
  try {
    return api.get(kind, name).value_or(Value());
  } catch (const ApiError& error) {
    if (!error.hidden()) throw;
    return std::nullopt;
  }
}

std::string how_to_enable(Uri::Kind kind) {
  if (kind == Uri::Kind::azure_blob) return "az aks update --enable-blob-driver";
  if (kind == Uri::Kind::azure_files) return "az aks update --enable-file-driver";
  return kind == Uri::Kind::gcs ? "enable the add-on GcsFuseCsiDriver" : "install the Mountpoint for Amazon S3 add-on";
}

CheckResult check_key(const Value& secret, const std::string& name, const Uri& uri) {
  const auto fix = fmt::format(
      "create it with the keys azurestorageaccountname={} and azurestorageaccountkey, or give --copy-storage-key",
      uri.account);
  if (secret.is_null()) return {failure, "storage secret", fmt::format("the Secret {} does not exist", name), fix};
  const auto account = trim(from_base64(secret["data"]["azurestorageaccountname"].text()).value_or(""));
  if (account == uri.account) return {ok, "storage secret", name};
  return {failure, "storage secret",
          fmt::format("the Secret {} is for the account '{}', not {}", name, account, uri.account), fix};
}

}  // namespace

std::vector<CheckResult> check_storage(Api& api, const std::vector<Mount>& mounts, const JobSpec& spec,
                                       const SettingValues& settings) {
  std::vector<CheckResult> findings;
  Strings seen;
  const auto look_once = [&](const Kind& kind, const std::string& name) {
    if (name.empty() || contains(seen, name)) return std::optional<Value>();
    return look_at(api, kind, seen.emplace_back(name));
  };
  for (const auto& object : new_shares(settings)) seen.push_back(name_of_object(object));
  for (const auto& mount : mounts) {
    const auto uri = parse_uri(mount.source);
    const auto driver = driver_for(uri.kind);
    if (const auto found = look_once({"CSIDriver", "storage.k8s.io/v1", "csidrivers", false}, driver)) {
      findings.push_back(found->is_null() ? CheckResult{failure, "storage driver", driver + " is not installed",
                                                        how_to_enable(uri.kind)}
                                          : CheckResult{ok, "storage driver", driver});
    }
    const auto secret = uri.is_azure() && (!settings.is_on(kCopyStorageKey) || !mount.secret.empty())
                            ? key_secret(mount, spec, settings)
                            : "";
    if (const auto found = look_once(kSecret, secret)) findings.push_back(check_key(*found, secret, uri));
    const auto claim = uri.kind == Uri::Kind::s3 ? s3_claim(uri) : uri.kind == Uri::Kind::claim ? uri.container : "";
    if (const auto found = look_once(kClaim, claim)) {
      const auto fix = uri.kind == Uri::Kind::s3
                           ? "have an administrator create:\n" + s3_manifest(uri, api.access().name_space)
                           : "create it, or give --new-share " + claim;
      findings.push_back(found->is_null()
                             ? CheckResult{failure, "claim", fmt::format("the claim {} does not exist", claim), fix}
                             : CheckResult{ok, "claim", claim});
    }
  }
  return findings;
}

void create_lasting(Api& api, const List& objects) {
  for (const auto& object : objects) {
    const auto& kind = kind_of(object);
    const auto found = look_at(api, kind, name_of_object(object));
    if (found && !found->is_null()) continue;
    try {
      if (api.create(kind, object))
        api.context().reporter.note(
            fmt::format("created the {} {}, which stays when the job is deleted", kind.name, name_of_object(object)));
    } catch (const ApiError& error) {
      if (error.status() != 403) throw;
      const auto manifest = "have an administrator create:\n" + trim(to_yaml(object));
      if (found || kind.namespaced) throw Error(error.kind(), error.what(), manifest);
      api.context().reporter.warn(fmt::format("you may not check that the {} {} exists; if it does not, {}", kind.name,
                                              name_of_object(object), manifest));
    }
  }
}

}  // namespace train::k8s
