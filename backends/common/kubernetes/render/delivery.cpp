// The part of Rendering that brings code, packages and keys to the pods.

#include <fmt/format.h>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/rendering.hpp"
#include "backends/common/kubernetes/render/volumes.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "backends/common/secret_lookups.hpp"
#include "backends/common/staging.hpp"
#include "core/base/digest.hpp"

namespace train::k8s {
namespace {

// Under a ConfigMap's 1 MiB, with room for the launcher.
constexpr std::int64_t kCodePartBytes = 1000 * kKiB;

std::int64_t inline_code_limit(const SettingValues& settings) {
  try {
    const auto limit = parse_bytes(settings.get(kInlineCodeLimit, "2Mi"));
    if (limit > 8 * kMiB)
      throw usage_error("at most 8Mi of code can travel in ConfigMaps, which fill the cluster's etcd");
    return limit;
  } catch (const Error& error) {
    throw error.at("--inline-code-limit");
  }
}

}  // namespace

// A mount never expires, so it is used where the pods are known to be able to have one.
std::string Rendering::reach(const std::string& location) {
  const auto uri = try_parse_uri(location);
  if (uri && uri->query.empty()) {
    const bool mountable = uri->kind == Uri::Kind::claim || uri->kind == Uri::Kind::nfs ||
                           (uri->is_azure() && has_azure_login(spec_, settings_)) ||
                           (uri->kind == Uri::Kind::gcs && settings_.get(kCloud) == "gke");
    if (mountable || mounted_path(mounts_, *uri)) return ensure_mounted(mounts_, *uri, true);
  }
  const auto variable = fmt::format("TRAIN_LINK_{}", links_.size());
  links_[variable] = location;
  return "env:" + variable;
}

void Rendering::add_code() {
  const auto limit = inline_code_limit(settings_);
  if (!launcher_) return;
  auto size = job_.archive ? static_cast<std::int64_t>(job_.archive->size) : 0;
  if (size > limit) {
    const auto uri = code_location(
        job_,
        fmt::format("the code is {} when packed, and only {} travels with the job (--inline-code-limit, at most 8Mi)",
                    format_size(size), format_size(limit)));
    upload_code_to(plan_, job_, uri);
    append(code_options_, {"--code", reach(uri.text() + (uri.query.empty() ? "" : "?" + uri.query))});
    size = 0;
  } else if (job_.archive) {
    append(code_options_, {"--code", fmt::format("{}/code.", kLaunchFolder)});
  }
  if (job_.archive) append(code_options_, {"--digest", job_.archive->digest});
  for (const auto& [name, location] : job_.bundle.remote_files)
    append(code_options_, {"--from", reach(location), "--fetch", name});

  // Named by content: a pod must never get the code of an earlier job of the same name.
  const auto hash =
      sha256_hex(launcher_script(job_.spec, job_.bundle, {.supervises = true, .downloads = !links_.empty()}) +
                 (size > 0 ? job_.archive->digest : ""))
          .substr(0, 8);
  for (std::int64_t part = 0; part == 0 || part * kCodePartBytes < size; ++part) {
    auto map = object(kConfigMap, code_maps_.emplace_back(fmt::format("{}-code-{}-{}", name_, hash, part)));
    map.set("immutable", true);
    if (part == 0)
      map.slot("data").set("launcher.sh",
                           launcher_script(job_.spec, job_.bundle, {.supervises = true, .downloads = !links_.empty()}));
    if (size > 0)
      map.slot("binaryData")
          .set(fmt::format("code.{}", part),
               to_base64(job_.archive->file->read_at(part * kCodePartBytes, kCodePartBytes)));
    plan_.owned.push_back(std::move(map));
  }
}

void Rendering::add_secret() {
  if (job_.secret_values.empty() && links_.empty()) return;
  auto secret = object(kSecret, name_ + kOwnSecretSuffix);
  secret.set("immutable", true);
  for (const auto& [name, value] : job_.secret_values) secret.slot("data").set(name, to_base64(value));
  secret.set_if("stringData", links_);
  plan_.secrets.push_back(std::move(secret));
  plan_.secret_names.push_back("the Secret " + name_ + kOwnSecretSuffix);
  for (const auto& [variable, location] : links_) {
    const auto uri = try_parse_uri(location);
    if (!uri) continue;
    reserve_secret(plan_, {PlanPath::Section::secrets, plan_.secrets.size() - 1, {"stringData", variable}},
                   presigned_url_of(*uri));
  }
}

void Rendering::add_storage() {
  StringMap account_of_secret;
  for (const auto& mount : mounts_) {
    const auto uri = parse_uri(mount.source);
    notices().note(fmt::format("mount: {} at {}", mount.source, mount.path));
    if (!uri.is_azure()) {
      if (!mount.secret.empty())
        throw usage_error("--mount: only Azure storage takes a secret", "other mounts log in as --k8s-service-account");
      if (uri.kind == Uri::Kind::s3) {
        notices().note(fmt::format("{} needs the claim {}, which an administrator makes once, with:\n{}",
                                   uri.root().text(), s3_claim(uri),
                                   s3_manifest(uri, settings_.get(kNamespace, "default"))));
      }
      continue;
    }
    const auto name = key_secret(mount, spec_, settings_);
    if (name.empty()) continue;
    // The driver takes the account from the Secret, and would mount that account's share of the same name.
    const auto [known, fresh] = account_of_secret.emplace(name, uri.account);
    if (known->second != uri.account) {
      throw usage_error(
          fmt::format("the Secret {} cannot serve both the accounts {} and {}", name, known->second, uri.account),
          "give each its own with --mount source=URI,path=DIR,secret=NAME");
    }
    if (!fresh || !mount.secret.empty()) continue;
    if (settings_.is_on(kCopyStorageKey)) {
      auto& secret = plan_.secrets.emplace_back(object(kSecret, name));
      secret.set("stringData", Map{{"azurestorageaccountname", uri.account}});
      plan_.secret_names.push_back("the Secret " + name);
      reserve_secret(plan_,
                     {PlanPath::Section::secrets, plan_.secrets.size() - 1, {"stringData", "azurestorageaccountkey"}},
                     azure_account_key_of(uri));
    } else if (!has_azure_login(spec_, settings_)) {
      notices().warn(
          fmt::format("no login is given for the account {}, so the pods look for the Secret {}; --storage-secret, "
                      "--copy-storage-key or --azure-client-id chooses",
                      uri.account, name));
    }
  }
  plan_.shared = new_shares(settings_);
  if (const auto cloud = settings_.get(kCloud); cloud == "aks" || cloud == "eks")
    warn_of_foreign_buckets(job_, upper(cloud), notices());
}

}  // namespace train::k8s
