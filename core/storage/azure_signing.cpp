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
StringMap read_only_sas(const Uri& file, const std::string& key, Time expiry) {
  const bool is_blob = file.kind == Uri::Kind::azure_blob;
  const std::string permissions = "r";
  const std::string resource_type = is_blob ? "b" : "f";
  const auto expiry_text = format_time(expiry);
  const auto resource = fmt::format("/{}/{}/{}/{}", azure_service_name(file), file.account, file.container, file.path);

  Strings lines{
      permissions,           // signedPermissions (sp)
      "",                    // signedStart (st)
      expiry_text,           // signedExpiry (se)
      resource,              // canonicalizedResource
      "",                    // signedIdentifier (si)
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
  if (is_blob) append(lines, blob_lines);
  append(lines, response_header_lines);

  return {{"sp", permissions},
          {"se", expiry_text},
          {"sv", kAzureStorageVersion},
          {"sr", resource_type},
          {"sig", sign_lines(lines, key)}};
}

}  // namespace train
