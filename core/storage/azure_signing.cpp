#include "core/storage/azure_signing.hpp"

#include <fmt/format.h>

#include <array>

#include "core/base/digest.hpp"
#include "core/base/error.hpp"
#include "core/http/url.hpp"

namespace train {
namespace {

std::string sign_lines(const Strings& lines, const std::string& key) {
  const auto raw_key = from_base64(key);
  if (!raw_key) throw Error(ErrorKind::rejected, "the storage key is not base64", "copy it again from the account");
  return to_base64(hmac_sha256(*raw_key, join(lines, "\n")));
}

std::string sas_resource_type(const Uri& target) {
  if (target.kind == Uri::Kind::azure_blob) return target.path.empty() ? "c" : "b";
  return target.path.empty() ? "s" : "f";
}

}  // namespace

std::string azure_service_name(const Uri& uri) { return uri.kind == Uri::Kind::azure_files ? "file" : "blob"; }

// https://learn.microsoft.com/en-us/rest/api/storageservices/authorize-with-shared-key
std::string shared_key_authorization(const Request& request, const std::string& account, const std::string& key) {
  constexpr std::array kStandardHeaders{
      "content-encoding",  "content-language", "content-length", "content-md5",         "content-type", "date",
      "if-modified-since", "if-match",         "if-none-match",  "if-unmodified-since", "range"};

  // The transport adds Content-Length. A length of 0 is signed as an empty line.
  auto headers = request.headers;
  if (!request.body.empty()) headers["content-length"] = std::to_string(request.body.size());

  // VERB, then the value of each standard header, which is empty if it is absent.
  Strings lines{request.method};
  for (const char* name : kStandardHeaders) lines.push_back(lookup(headers, name));

  // CanonicalizedHeaders: Azure's own, sorted by name.
  for (const auto& [name, value] : headers) {
    if (name.starts_with("x-ms-")) lines.push_back(name + ":" + value);
  }

  // CanonicalizedResource: the path as it is sent, then the query's parameters, sorted and decoded.
  const auto url = parse_url(request.url);
  lines.push_back("/" + account + url.path);
  for (const auto& [name, value] : decode_query(url.query)) lines.push_back(lower(name) + ":" + value);

  return fmt::format("SharedKey {}:{}", account, sign_lines(lines, key));
}

// https://learn.microsoft.com/en-us/rest/api/storageservices/create-service-sas
// https://learn.microsoft.com/en-us/rest/api/storageservices/create-user-delegation-sas
StringMap sign_sas(const Uri& target, const std::string& permissions, const SasKey& key, Time expiry) {
  const bool is_blob = target.kind == Uri::Kind::azure_blob;
  const auto resource_type = sas_resource_type(target);
  const auto expiry_text = format_time(expiry);
  auto resource = fmt::format("/{}/{}/{}", azure_service_name(target), target.account, target.container);
  if (!target.path.empty()) resource += "/" + target.path;

  Strings lines{
      permissions,  // signedPermissions (sp)
      "",           // signedStart (st)
      expiry_text,  // signedExpiry (se)
      resource,     // canonicalizedResource
  };
  if (key.delegation.empty()) {
    lines.emplace_back();  // signedIdentifier (si)
  } else {
    // The key's own parameters, and three for acting on behalf of another user.
    for (const char* name : {"skoid", "sktid", "skt", "ske", "sks", "skv", "saoid", "suoid", "scid"}) {
      lines.push_back(lookup(key.delegation, name));
    }
  }
  const Strings request_lines{
      "",                    // signedIP (sip)
      "",                    // signedProtocol (spr)
      kAzureStorageVersion,  // signedVersion (sv)
  };
  const Strings blob_lines{
      resource_type,  // signedResource (sr)
      "",             // signedSnapshotTime
      "",             // signedEncryptionScope (ses)
  };
  const Strings response_header_lines{
      "",  // Cache-Control (rscc)
      "",  // Content-Disposition (rscd)
      "",  // Content-Encoding (rsce)
      "",  // Content-Language (rscl)
      "",  // Content-Type (rsct)
  };
  append(lines, request_lines);
  if (is_blob) append(lines, blob_lines);
  append(lines, response_header_lines);

  auto query = key.delegation;
  query.insert({{"sp", permissions},
                {"se", expiry_text},
                {"sv", kAzureStorageVersion},
                {"sr", resource_type},
                {"sig", sign_lines(lines, key.value)}});
  return query;
}

StringMap read_only_sas(const Uri& file, const std::string& key, Time expiry) {
  return sign_sas(file, "r", {.value = key}, expiry);
}

}  // namespace train
