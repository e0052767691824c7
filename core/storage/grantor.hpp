#pragma once

#include <cstdint>
#include <string>

#include "core/base/text.hpp"
#include "core/base/time.hpp"
#include "core/storage/uri.hpp"

// A grant is expiring access to one folder of a store, for a replica that has no key. grant_text.hpp has its format.
namespace train {

// The longest that S3, Cloud Storage and Azure's user delegation allow.
inline constexpr Seconds kGrantLifetime = std::chrono::days(7);

// Whether the store that holds `uri` has a Grantor.
inline bool has_grants(const Uri& uri) { return uri.is_in_object_store() || uri.is_azure(); }

struct GrantExpiry {
  Time time;
  // It ends with credentials whose own end is not known.
  bool may_be_sooner = false;
  // Nothing is signed, because the files are public.
  bool never_comes = false;
  // If credentials cut its life short, how to get a longer one.
  std::string remedy;
};

struct WriteGrant {
  enum class Method : std::uint8_t {
    // A form with a signed policy, as S3 and Cloud Storage take it.
    post,
    // The PUT requests of Azure Blob Storage, and of Azure Files.
    blob,
    share,
  };

  Method method = Method::post;
  // For a form, the bucket's address. Otherwise the folder's, with a final slash.
  std::string url;
  // For a form: what goes before a file's path in its key, and the other fields.
  std::string prefix;
  StringMap fields;
  // For PUT requests.
  std::string query;
  StringMap headers;
  // Of one request's file.
  std::int64_t max_bytes = 0;
  GrantExpiry expiry;
};

// A file's address is `url`, its encoded name, "?", `query` and its signature.
struct ReadGrant {
  // The folder's address, with a final slash.
  std::string url;
  std::string query;
  // One for each file, or none at all.
  Strings signatures;
  GrantExpiry expiry;
};

class Grantor {
 public:
  virtual ~Grantor() = default;

  // Throws, with the remedy, if the user's login cannot grant writing.
  virtual void check_can_grant_writing() = 0;
  // For paths relative to `folder`. Where the store can tell them apart, only those in `subfolder` can be written.
  virtual WriteGrant grant_writing(const std::string& folder, const std::string& subfolder) = 0;
  // For the files of these `names`, relative to `folder`. With no login, the grant is that of a public folder.
  virtual ReadGrant grant_reading(const std::string& folder, const Strings& names) = 0;
};

}  // namespace train
