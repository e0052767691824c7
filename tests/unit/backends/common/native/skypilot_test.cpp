#include "unit/support/native.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("a SkyPilot task becomes a job") {
  check_conversion(GENERATE(values<Conversion>({
      {.file = "run: a\nnum_nodes: 2\nresources: {accelerators: 'T4:2', cpus: 4+, memory: 16+, use_spot: true}",
       .job = "{spot: true, success: all, roles: {chief: &node {replicas: 1, cpu: '4', memory: 16Gi, accelerator: "
              "{type: nvidia-tesla-t4, count: 2}}, worker: *node}}",
       .command = "SKYPILOT_NUM_GPUS_PER_NODE=2"},
      {.file = "run: a\nresources: {image_id: 'docker:python:3', cloud: aws}",
       .job = "{image: 'python:3'}",
       .message = "job.yaml:2: cloud is ignored"},
      {.file = "run: a\nenvs: {B: b}\nfile_mounts: {/data: 's3://$B/x', /out: {source: 'gs://o', mode: MOUNT}}",
       .job = "{mounts: [{source: 's3://b/x', path: /data, mode: copy}, {source: 'gs://o', path: /out}]}"},
      {.file = "run: ls ~/d $HOME/d/x ~/d2\nfile_mounts: {d: 's3://b'}",
       .command = "ls /mnt/home/d /mnt/home/d/x ~/d2"},
      {.file = "run: cat /a.txt\nfile_mounts: {/a.txt: 's3://b/c.txt'}", .command = "cat /mnt/files/0/c.txt"},
      {.file = "run: a\nenvs: {OUT: ~/sky_workdir/out}", .job = "{env: {OUT: ./out}}"},
      {.file = "run: a\nresources: {accelerators: 'A100:8'}", .flags = {"--gpu=l4:1"}, .command = "GPUS_PER_NODE=1"},
      {.file = "run: awk '{print $1}'", .flags = {"--", "x"}, .command = "}' \"$@\""},
      {.file = "run: a\nsecrets: {KEY: hunter2}\nenvs: {NEEDED: null}",
       .job = "{secrets: [KEY]}",
       .message = "give --env NEEDED=VALUE or --secret NEEDED"},
      {.file = "run: a\nworkdir: gone", .message = "give --source FOLDER"},
      {.file = "run: a", .flags = {"--", "x"}, .command = "a \"$@\""},
      {.file = "run: a\nservice: {replicas: 2}", .message = "this is a service", .is_refused = true},
      {.file = "run: a\n---\nrun: b", .message = "job.yaml:3: a second document", .is_refused = true},
      {.file = "run: a\nnum_node: 2", .message = "did you mean num_nodes?", .is_refused = true},
  })));
}

}  // namespace train::cli
