#include "core/document/xml.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("XML elements may repeat, and their text is kept exactly") {
  const auto root = parse_xml("<List><Key>a &amp; b</Key><Next/><Key> </Key></List>");
  Strings keys;
  for (const auto* key : children_named(root, "Key")) keys.push_back(key->text());
  CHECK(keys == Strings{"a & b", " "});
  CHECK(parse_xml("<List>").is_null());
}

}  // namespace train
