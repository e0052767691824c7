#include "core/document/fields.hpp"

#include "core/document/document.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a field is read strictly, and its errors name the file, the line and the key") {
  const StringMap rows{
      {"x-anchors: 1\nnode_count: 2.0", "no error"},
      {"nodeCount: ~", "f:1: the key nodeCount is missing"},
      {"\nnodeCuont: 2", "f:2: nodeCuont: unknown key | did you mean nodeCount?"},
      {"nodeCount: 2\nnode_count: 2", "f:2: node_count: duplicate key: nodeCount is given in two spellings"},
      {"nodeCount: 010", "f:1: nodeCount: '010' may be octal or decimal | drop the leading zero"},
      {"nodeCount: 0", "f:1: nodeCount: '0' is not a whole number from 1 to 20"}};
  for (const auto& [text, message] : rows) {
    const auto document = parse_document(text, "f");
    const auto read = [&] { return Fields(Field(document, "f"), {"nodeCount"}).required("nodeCount").integer(1, 20); };
    CHECK(refusal(read) == message);
  }
}

}  // namespace train
