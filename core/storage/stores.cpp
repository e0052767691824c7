#include "core/storage/stores.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/http/url.hpp"
#include "core/storage/azure_account.hpp"
#include "core/storage/listing.hpp"

namespace train {

Store& Stores::open(const Uri& uri) {
  // One container may be opened with several signatures, which grant different permissions.
  auto& store = open_stores_[uri.root().text() + "?" + uri.query];
  if (!store) store = make_store(uri);
  return *store;
}

void Stores::close_volumes() {
  std::erase_if(open_stores_, [](const auto& store) { return is_in_cluster_volume(store.first); });
  volume_opener_ = nullptr;
}

std::string Stores::azure_key(const Uri& uri) { return make_azure_account(uri)->key(); }

std::unique_ptr<Store> Stores::open_signed_container(const std::string& presigned_url) {
  // The container is the path's last segment. An emulator puts the account's name before it.
  const auto url = parse_url(presigned_url);
  const auto path = trim_trailing(url.path, '/');
  const auto last_slash = path.rfind('/');
  const auto endpoint = url.origin() + path.substr(0, last_slash);

  const Uri container{.kind = Uri::Kind::azure_blob,
                      .account = cut(url.host, ".").first,
                      .container = path.substr(last_slash + 1),
                      .suffix = "core.windows.net",
                      .query = url.query};
  return make_blob_store(std::make_unique<AzureAccount>(http_, logins_.options(), container, endpoint));
}

std::unique_ptr<Store> Stores::make_store(const Uri& uri) {
  switch (uri.kind) {
    case Uri::Kind::local: return make_folder_store(reporter_);
    case Uri::Kind::s3: return make_s3_store(http_, logins_.aws(), uri.root());
    case Uri::Kind::gcs: return make_gcs_store(http_, logins_.google(), uri.root());
    case Uri::Kind::azure_blob: return make_blob_store(make_azure_account(uri));
    case Uri::Kind::azure_files: return make_share_store(make_azure_account(uri));
    case Uri::Kind::pvc:
      if (auto volume = volume_opener_ ? volume_opener_(uri.root()) : nullptr) return volume;
      throw usage_error(uri.root().text() + " is in a Kubernetes cluster, which this backend does not reach",
                        "choose that cluster's --target, or --backend kubernetes");
    case Uri::Kind::slurm:
      if (auto volume = volume_opener_ ? volume_opener_(uri.root()) : nullptr) return volume;
      throw usage_error(uri.text() + " is on a Slurm cluster, which this backend does not reach",
                        "choose that cluster's --target, or --backend slurm");
    case Uri::Kind::nfs: break;
  }
  throw usage_error(uri.root().text() + " can only be reached from inside a cluster",
                    "mount it in a job with --mount, or have a PVC created for that export and use pvc://NAME");
}

std::unique_ptr<AzureAccount> Stores::make_azure_account(const Uri& uri) {
  return std::make_unique<AzureAccount>(http_, logins_.options(), uri.root());
}

}  // namespace train
