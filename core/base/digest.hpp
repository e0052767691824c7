#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace train {

class Hasher {
 public:
  enum class Algorithm { sha256, md5 };
  explicit Hasher(Algorithm algorithm);
  void add(std::string_view bytes);
  // The raw digest. Call it once.
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State, void (*)(State*)> state_;
};

std::string sha256_hex(std::string_view bytes);
std::string md5(std::string_view bytes);
std::string hmac_sha256(std::string_view key, std::string_view message);
// RSA with SHA-256, by a private key in PEM.
std::string sign_rs256(const std::string& key, std::string_view message);

std::string to_hex(std::string_view bytes);
// Nothing if `text` is not hex.
std::optional<std::string> from_hex(std::string_view text);
std::string to_base64(std::string_view bytes);
// Skips white space. Nothing if `text` is not base64.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace train
