#pragma once

#include <string>

#include "core/base/digest.hpp"
#include "core/storage/stores.hpp"
#include "unit/core/auth/cloud_fixture.hpp"

namespace train {

// The MD5 of "hello".
constexpr const char* kHelloMd5Hex = "5d41402abc4b2a76b9719d911017c592";
constexpr const char* kHelloMd5Base64 = "XUFAKrxLKna5cZ2REBfFkg==";
// 32 times the letter k, in base64.
constexpr const char* kLabAccountKey = "a2tra2tra2tra2tra2tra2tra2tra2tra2tra2tra2s=";

// "NAME/" for a folder; otherwise "NAME SIZE", and the checksum in hex if there is one. The NAME of the listed folder's
// own marker is shown as "(marker)".
inline std::string describe_entry(const std::optional<Entry>& entry) {
  if (!entry) return "nothing";
  if (entry->is_folder) return entry->name + "/";
  const auto name = entry->name.empty() ? "(marker)" : entry->name;
  return trim(name + " " + std::to_string(entry->size) + " " + to_hex(entry->checksum.digest));
}

struct StoreFixture : CloudFixture {
  Store& open(const std::string& uri) { return context.stores.open(parse_uri(uri)); }

  static Strings listing(Store& store, const std::string& folder, bool recursive) {
    Strings lines;
    store.list(folder, recursive, [&](const Entry& entry) { lines.push_back(describe_entry(entry)); });
    return lines;
  }

  void accept_all_requests() {
    transport.otherwise([](const SentRequest&) { return Response{.status = 200}; });
  }
};

}  // namespace train
