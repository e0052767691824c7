#include "core/storage/stores.hpp"

#include "core/storage/azure_account.hpp"

namespace train {

AwsLogin& Stores::aws() { return aws_ ? *aws_ : aws_.emplace(http_, options_); }

GoogleLogin& Stores::google() { return google_ ? *google_ : google_.emplace(http_, options_); }

std::shared_ptr<AzureAccount> Stores::azure(const Uri& uri) {
  return std::make_shared<AzureAccount>(http_, options_, uri.root());
}

std::string Stores::azure_key(const Uri& uri) { return azure(uri)->key(); }

Store& Stores::open(const Uri& uri) {
  auto& store = open_[uri.root().text() + "?" + uri.query];
  if (store) return *store;
  switch (uri.kind) {
    case Uri::Kind::local: return *(store = make_folder_store(http_.reporter()));
    case Uri::Kind::s3: return *(store = make_s3_store(http_, aws(), uri.root()));
    case Uri::Kind::gcs: return *(store = make_gcs_store(http_, google(), uri.root()));
    case Uri::Kind::azure_blob: return *(store = make_blob_store(azure(uri)));
    case Uri::Kind::azure_files: return *(store = make_share_store(azure(uri)));
    default:
      throw usage_error(uri.root().text() + " can only be reached from inside a cluster",
                        "name the bucket, container or share behind it");
  }
}

}  // namespace train
