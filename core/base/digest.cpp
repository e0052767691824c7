#include "core/base/digest.hpp"

// The older digest functions need no providers, whose loading would take as long as all the rest of a dry run.
#define OPENSSL_API_COMPAT 10101

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/md5.h>
#include <openssl/pem.h>
#include <openssl/sha.h>
#include <charconv>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace train {
namespace {

const unsigned char* raw(std::string_view bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }
unsigned char* raw_buffer(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

}  // namespace

struct Hasher::State {
  Algorithm algorithm;
  SHA256_CTX sha256;
  MD5_CTX md5;
};

Hasher::Hasher(Algorithm algorithm)
    : state_(new State{algorithm}, [](State* state) { std::default_delete<State>()(state); }) {
  SHA256_Init(&state_->sha256);
  MD5_Init(&state_->md5);
}

void Hasher::add(std::string_view bytes) {
  state_->algorithm == Algorithm::md5 ? MD5_Update(&state_->md5, bytes.data(), bytes.size())
                                      : SHA256_Update(&state_->sha256, bytes.data(), bytes.size());
}

std::string Hasher::finish() {
  const bool is_md5 = state_->algorithm == Algorithm::md5;
  std::string digest(is_md5 ? MD5_DIGEST_LENGTH : SHA256_DIGEST_LENGTH, '\0');
  is_md5 ? MD5_Final(raw_buffer(digest), &state_->md5) : SHA256_Final(raw_buffer(digest), &state_->sha256);
  return digest;
}

std::string sha256_hex(std::string_view bytes) {
  Hasher hasher(Hasher::Algorithm::sha256);
  hasher.add(bytes);
  return to_hex(hasher.finish());
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    text.append({kDigits[byte >> 4U], kDigits[byte & 15U]});
  }
  return text;
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(static_cast<std::size_t>(EVP_EncodeBlock(raw_buffer(text), raw(bytes), static_cast<int>(bytes.size()))));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string packed(text);
  std::erase_if(packed, [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; });
  packed = trim_trailing(packed, '=');
  if (!only_alnum_or(packed, "+/") || packed.size() % 4 == 1) return std::nullopt;
  const auto size = packed.size() * 3 / 4;
  packed.append((4 - packed.size() % 4) % 4, '=');
  std::string bytes(packed.size(), '\0');
  if (EVP_DecodeBlock(raw_buffer(bytes), raw(packed), static_cast<int>(packed.size())) < 0) return std::nullopt;
  bytes.resize(size);
  return bytes;
}

std::string md5(std::string_view bytes) {
  Hasher hasher(Hasher::Algorithm::md5);
  hasher.add(bytes);
  return hasher.finish();
}

std::string hmac_sha256(std::string_view key, std::string_view message) {
  std::string mac(32, '\0');
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), reinterpret_cast<const unsigned char*>(message.data()),
       message.size(), reinterpret_cast<unsigned char*>(mac.data()), nullptr);
  return mac;
}

std::string sign_rs256(const std::string& key, std::string_view message) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> text(BIO_new_mem_buf(key.data(), static_cast<int>(key.size())),
                                                       BIO_free);
  const auto no_password = [](char*, int, int, void*) { return -1; };
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> parsed(
      PEM_read_bio_PrivateKey(text.get(), nullptr, no_password, nullptr), EVP_PKEY_free);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::string signature(2048, '\0');
  auto size = signature.size();
  if (!parsed || EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, parsed.get()) != 1 ||
      EVP_DigestSign(context.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     reinterpret_cast<const unsigned char*>(message.data()), message.size()) != 1) {
    throw usage_error("the private key is not an RSA key in PEM");
  }
  return signature.substr(0, size);
}

std::optional<std::string> from_hex(std::string_view text) {
  std::string bytes;
  for (; text.size() >= 2; text.remove_prefix(2)) {
    unsigned char byte = 0;
    if (std::from_chars(text.data(), text.data() + 2, byte, 16).ptr != text.data() + 2) return std::nullopt;
    bytes += static_cast<char>(byte);
  }
  return text.empty() ? std::optional(bytes) : std::nullopt;
}

}  // namespace train
