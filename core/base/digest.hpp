#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace train {

class Hasher {
 public:
  enum class Algorithm { sha256, md5 };
  explicit Hasher(Algorithm algorithm);
  void add(std::string_view bytes);
  // The raw digest. Call it once.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256_hex(std::string_view bytes);
std::string random_hex(std::size_t digits);

std::string to_hex(std::string_view bytes);
std::string to_base64(std::string_view bytes);
// Skips white space. Nothing if `text` is not base64.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace train
