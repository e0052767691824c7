#pragma once

#include <string>

#include "core/base/text.hpp"
#include "core/base/time.hpp"
#include "core/http/message.hpp"
#include "core/storage/uri.hpp"

// The two things that a storage account's key signs. `key` is in base64, as Azure shows it.
namespace train {

// The version of the storage API whose formats these are.
constexpr const char* kAzureStorageVersion = "2021-12-02";

// "blob" or "file": the service's name in host names, connection strings and signatures.
std::string azure_service_name(const Uri& uri);

// The Authorization header for a request that has all of its other headers.
std::string shared_key_authorization(const Request& request, const std::string& account, const std::string& key);

// What signs a shared access signature (SAS).
struct SasKey {
  // In base64: the account's key, or a user delegation key.
  std::string value;
  // The parameters that describe a user delegation key: skoid, sktid, skt, ske, sks and skv.
  StringMap delegation;
};
// The query of a SAS with `permissions`, such as "r", for a file or else a whole container or share.
StringMap sign_sas(const Uri& target, const std::string& permissions, const SasKey& key, Time expiry);
// The query of a SAS that lets anyone read `file` until `expiry`.
StringMap read_only_sas(const Uri& file, const std::string& key, Time expiry);

}  // namespace train
