#include "unit/backends/common/kubernetes/render/manifests.hpp"

namespace train {

TEST_CASE("the kubelet does not expand a dollar sign of the user's") {
  const auto job = kPlainJob + "args: ['$(HOME)']\nenv: {PRICE: '$$5'}";
  const auto container = container_in(render_job_file("kubernetes", job).plan);

  CHECK(container["command"].texts() == Strings{"run", "$$(HOME)"});
  CHECK(container["env"].find("name", "PRICE")["value"].text() == "$$$$5");
}

TEST_CASE("the launcher is told a pod's rank as its group's first rank and its index") {
  const auto job = kPlainJob + "roles: {chief: {cpu: 1}, worker: {replicas: 2, cpu: 2}}";
  const auto body = render_job_file("kubernetes", job).plan.body;
  const auto& workers = body["spec"]["replicatedJobs"].find("name", "worker")["template"]["spec"]["template"];

  const auto command = join(workers["spec"]["containers"].first()["command"].texts(), " ");
  CHECK(contains(command, "--rank 1 --rank $(TRAIN_POD_INDEX)"));
}

TEST_CASE("a container that cannot start as asked is reported") {
  const std::string many_workers = "image: img\nroles: {chief: {}, worker: {replicas: 40}}\n";
  check_messages("kubernetes", "name: a\n",
                 {
                     {"command: [run]", {}, "a pod needs an image | give --image"},
                     {many_workers + "framework: pytorch", {}, "entrypoint cannot be told its rank in 40 pods"},
                     {many_workers + "framework: tensorflow", {}, "entrypoint gets no TRAIN_RANK in worker pods"},
                 });
}

}  // namespace train
