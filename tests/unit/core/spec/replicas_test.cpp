#include "core/spec/replicas.hpp"

#include "unit/support/rendering.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("ranks follow the order of roles, whatever the file's order") {
  const auto spec = spec_from_yaml("name: a\nimage: i\nroles: {ps: {replicas: 2}, worker: {replicas: 3}, chief: {}}");
  CHECK(role_layout(spec) == "chief:1,worker:3,ps:2");
  CHECK(replica_count(spec) == 6);
  CHECK(first_rank(spec, RoleKind::ps) == 4);
  CHECK(first_rank(spec, RoleKind::evaluator) == 6);
  CHECK(replicas_of(spec).at(5).name() == "ps-1");
}

TEST_CASE("a stored layout is read as far as it makes sense") {
  const std::map<std::string, int> replicas_in_layout{
      {"", 0}, {"chief:1,other:2,ps:1", 1}, {"chief:x,worker:2", 2}, {"worker:99999999999,ps:1", kMaxReplicas}};
  for (const auto& [layout, count] : replicas_in_layout) CHECK(std::ssize(replicas_of_layout(layout)) == count);
}

}  // namespace train
