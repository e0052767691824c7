#include "core/base/digest.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("digests match the test vectors of FIPS 180, RFC 1321 and RFC 4231") {
  CHECK(sha256_hex("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(to_hex(md5("abc")) == "900150983cd24fb0d6963f7d28e17f72");
  CHECK(to_hex(hmac_sha256("Jefe", "what do ya want for nothing?")) ==
        "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
}

TEST_CASE("hex is read in either case, and nothing else is") {
  CHECK(from_hex("4a4B").value_or("?") == "JK");
  CHECK(from_hex("").value_or("?").empty());
  CHECK(to_hex("").empty());
  for (const char* text : {"abc", "zz", "4a:4b"}) CHECK_FALSE(from_hex(text).has_value());
}

TEST_CASE("base64 matches RFC 4648, and is read with line breaks or without padding") {
  const StringMap rows{{"", ""}, {"f", "Zg=="}, {"fo", "Zm8="}, {"foobar", "Zm9vYmFy"}};
  for (const auto& [bytes, text] : rows) {
    CHECK(to_base64(bytes) == text);
    CHECK(from_base64(text).value_or("?") == bytes);
  }
  CHECK(from_base64("Zm9v\r\nYg\n").value_or("?") == "foob");
  for (const char* text : {"Z", "Zm9v-Zg==", "Zg==Zg=="}) CHECK_FALSE(from_base64(text).has_value());
}

TEST_CASE("signing with something that is not a key is refused") {
  CHECK(refusal([] { sign_rs256("not a key", "m"); }) == "the private key is not an RSA key in PEM format");
}

}  // namespace train
