#include "core/storage/stores.hpp"

#include <fmt/format.h>

#include "core/base/signals.hpp"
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
    case Uri::Kind::local: return *(store = make_folder_store());
    case Uri::Kind::s3: return *(store = make_s3_store(http_, aws(), uri.root()));
    case Uri::Kind::gcs: return *(store = make_gcs_store(http_, google(), uri.root()));
    case Uri::Kind::azure_blob: return *(store = make_blob_store(azure(uri)));
    case Uri::Kind::azure_files: return *(store = make_share_store(azure(uri)));
    default:
      throw usage_error(uri.root().text() + " can only be reached from inside a cluster",
                        "name the bucket, container or share behind it");
  }
}

std::string byte_range(std::uint64_t offset, std::size_t size) {
  return fmt::format("bytes={}-{}", offset, offset + size - 1);
}

std::string ranged_body(Response response, std::uint64_t offset, std::size_t size, const std::string& name) {
  // A server may ignore the range of a file that is still growing, and send it all.
  if (response.status == 200 && response.body.size() > size && offset + size <= response.body.size())
    return response.body.substr(offset, size);
  if (response.body.size() != size)
    throw Error(ErrorKind::rejected, name + " changed while it was being read", "try again");
  return std::move(response.body);
}

void next_page(std::string& marker, const std::string& next, const std::string& name) {
  if (!next.empty() && next == marker) throw Error(ErrorKind::unavailable, "the listing of " + name + " does not end");
  marker = next;
}

void try_to_clean_up(const std::function<void()>& action) {
  if (std::uncaught_exceptions() > 0) forget_interruption();  // its error is on its way already
  try {
    action();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace train
