#include "core/base/digest.hpp"

#include <openssl/evp.h>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"

namespace train {
namespace {

const unsigned char* raw(std::string_view bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }
unsigned char* raw_buffer(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

}  // namespace

Hasher::Hasher(Algorithm algorithm) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (EVP_DigestInit_ex(context_.get(), algorithm == Algorithm::md5 ? EVP_md5() : EVP_sha256(), nullptr) != 1) {
    throw Error(ErrorKind::io, "OpenSSL on this machine refuses to compute a checksum");
  }
}

void Hasher::add(std::string_view bytes) { EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()); }

std::string Hasher::finish() {
  std::string digest(EVP_MAX_MD_SIZE, '\0');
  unsigned size = 0;
  EVP_DigestFinal_ex(context_.get(), raw_buffer(digest), &size);
  digest.resize(size);
  return digest;
}

std::string sha256_hex(std::string_view bytes) {
  Hasher hasher(Hasher::Algorithm::sha256);
  hasher.add(bytes);
  return to_hex(hasher.finish());
}

std::string random_hex(std::size_t digits) {
  return to_hex(File::open("/dev/urandom").read_up_to(digits)).substr(0, digits);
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

}  // namespace train
