#include "core/storage/stores.hpp"

#include "core/http/url.hpp"
#include "core/storage/azure_account.hpp"

namespace train {

std::shared_ptr<AzureAccount> Stores::azure(const Uri& uri) {
  return std::make_shared<AzureAccount>(http_, logins_.options(), uri.root());
}

std::string Stores::azure_key(const Uri& uri) { return azure(uri)->key(); }

std::unique_ptr<Store> Stores::open_signed_container(const std::string& signed_url) {
  const auto url = parse_url(signed_url);
  const auto path = trim_trailing(url.path, '/');
  const auto slash = path.rfind('/');
  const Uri container{.kind = Uri::Kind::azure_blob,
                      .account = split(url.host, ".")[0],
                      .container = path.substr(slash + 1),
                      .suffix = "core.windows.net",
                      .query = url.query};
  return make_blob_store(
      std::make_shared<AzureAccount>(http_, logins_.options(), container, url.origin() + path.substr(0, slash)));
}

Store& Stores::open(const Uri& uri) {
  auto& store = open_[uri.root().text() + "?" + uri.query];
  if (store) return *store;
  switch (uri.kind) {
    case Uri::Kind::local: return *(store = make_folder_store(reporter_));
    case Uri::Kind::s3: return *(store = make_s3_store(http_, logins_.aws(), uri.root()));
    case Uri::Kind::gcs: return *(store = make_gcs_store(http_, logins_.google(), uri.root()));
    case Uri::Kind::azure_blob: return *(store = make_blob_store(azure(uri)));
    case Uri::Kind::azure_files: return *(store = make_share_store(azure(uri)));
    default:
      throw usage_error(uri.root().text() + " can only be reached from inside a cluster",
                        "name the bucket, container or share behind it");
  }
}

}  // namespace train
