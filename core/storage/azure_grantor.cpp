#include "core/storage/azure_grantor.hpp"

#include <fmt/format.h>

#include "core/base/redaction.hpp"
#include "core/document/xml.hpp"
#include "core/http/url.hpp"
#include "core/storage/xml_bodies.hpp"

namespace train {
namespace {

// Our clock may be ahead of the service's, which refuses a delegation key that lasts a moment over seven days.
constexpr Seconds kAzureClockSkew = std::chrono::minutes(5);

// A SAS may leave out the seconds, or the whole time of day.
std::optional<Time> parse_sas_time(const std::string& text) {
  if (!contains(text, "T")) return parse_time(text + "T00:00:00Z");
  const auto whole = parse_time(text);
  return whole ? whole : parse_time(trim_trailing(text, 'Z') + ":00Z");
}

}  // namespace

void AzureGrantor::check_can_grant_writing() {
  const auto& sas = account_.credentials().sas;
  if (sas.empty()) {
    signing_key();
    return;
  }

  // A SAS with no permissions of its own has those of a stored access policy.
  const auto permissions = lookup(decode_query(sas), "sp");
  if (permissions.empty() || contains(permissions, "w")) return;
  throw Error(ErrorKind::rejected, fmt::format("the SAS for {} does not permit writing", account_.root().text()),
              "use one with the permissions Create and Write");
}

WriteGrant AzureGrantor::grant_writing(const std::string& folder, const std::string&) {
  check_can_grant_writing();

  WriteGrant grant{.url = folder_url(folder), .query = account_.credentials().sas};
  if (grant.query.empty()) {
    const auto sas = sign_sas(account_.root(), "cw", signing_key(), expiry_);
    register_secret(sas.at("sig"));
    grant.query = encode_query(sas);
    grant.expiry = {.time = expiry_};
  } else {
    grant.expiry = expiry_of_own_sas();
  }

  // Without it, a SAS of an old version would also choose that version's limits.
  grant.headers["x-ms-version"] = kAzureStorageVersion;
  if (account_.root().kind == Uri::Kind::azure_files) {
    constexpr std::int64_t kMaxShareFileBytes = 4096 * kGiB;
    grant.method = WriteGrant::Method::share;
    grant.max_bytes = kMaxShareFileBytes;
  } else {
    constexpr std::int64_t kMaxPutBlobBytes = 5000 * kMiB;
    grant.method = WriteGrant::Method::blob;
    grant.max_bytes = kMaxPutBlobBytes;
    grant.headers["x-ms-blob-type"] = "BlockBlob";
  }
  return grant;
}

ReadGrant AzureGrantor::grant_reading(const std::string& folder, const Strings& names) {
  const auto& credentials = account_.credentials();
  ReadGrant grant{.url = folder_url(folder), .query = credentials.sas};
  if (!credentials.sas.empty()) {
    grant.expiry = expiry_of_own_sas();
    return grant;
  }
  const bool is_anonymous = credentials.key.empty() && !account_.has_login();
  if (is_anonymous) {
    grant.expiry = {.time = account_.now() + kGrantLifetime, .never_comes = true};
    return grant;
  }

  const auto& key = signing_key();
  const auto folder_uri = account_.root().child(folder);
  for (const auto& name : names) {
    auto sas = sign_sas(folder_uri.child(name), "r", key, expiry_);
    grant.signatures.push_back(url_encode(sas.at("sig")));
    // The other parameters are the same for every file.
    sas.erase("sig");
    if (grant.query.empty()) grant.query = encode_query(sas) + "&sig=";
  }
  grant.expiry = {.time = expiry_};
  return grant;
}

const SasKey& AzureGrantor::signing_key() {
  if (key_) return *key_;

  expiry_ = account_.now() + kGrantLifetime - kAzureClockSkew;
  // Azure Files has no user delegation in our version of the API.
  const bool delegates = account_.has_login() && account_.root().kind == Uri::Kind::azure_blob;
  return key_.emplace(delegates ? request_delegation_key() : SasKey{.value = account_.key()});
}

// https://learn.microsoft.com/en-us/rest/api/storageservices/get-user-delegation-key
SasKey AzureGrantor::request_delegation_key() {
  const auto body = azure_key_info_xml(format_time(account_.now() - kAzureClockSkew), format_time(expiry_));
  const auto response = account_.post_to_service({{"restype", "service"}, {"comp", "userdelegationkey"}}, body);
  const auto reply = parse_xml(response.body);
  if (!response.ok() || reply["Value"].empty()) {
    throw reply_error(response, "cannot get a user delegation key for the storage account " + account_.root().account,
                      cut(reply["Message"].text(), "\n").first,
                      "the login needs the role Storage Blob Delegator on the account; or set "
                      "AZURE_STORAGE_CONNECTION_STRING");
  }

  register_secret(reply["Value"].text());
  return {.value = reply["Value"].text(),
          .delegation = {{"skoid", reply["SignedOid"].text()},
                         {"sktid", reply["SignedTid"].text()},
                         {"skt", reply["SignedStart"].text()},
                         {"ske", reply["SignedExpiry"].text()},
                         {"sks", reply["SignedService"].text()},
                         {"skv", reply["SignedVersion"].text()}}};
}

GrantExpiry AzureGrantor::expiry_of_own_sas() const {
  const auto parameters = decode_query(account_.credentials().sas);
  const auto end = parse_sas_time(lookup(parameters, "se"));
  const auto end_of_key = parse_sas_time(lookup(parameters, "ske"));

  GrantExpiry expiry{.time = end.value_or(account_.now() + kGrantLifetime),
                     .may_be_sooner = !end,
                     .remedy = "it is your own SAS, so use one that lasts longer"};
  if (end_of_key) expiry.time = std::min(expiry.time, *end_of_key);
  return expiry;
}

std::string AzureGrantor::folder_url(const std::string& folder) const {
  return fmt::format("{}/{}/{}", account_.credentials().endpoint, account_.root().container,
                     url_encode(folder_prefix(folder), "/"));
}

}  // namespace train
