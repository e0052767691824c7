"""Every TPU type that GKE has: its name, node label, topology, hosts and chips per host."""

import math


def types(prefix, label, cores_per_chip, topologies):
    for topology in topologies.split():
        chips = math.prod(map(int, topology.split("x")))
        per_host = 8 if (cores_per_chip, chips) == (1, 8) else min(chips, 4)
        yield f"{prefix}-{chips * cores_per_chip}", label, topology, chips // per_host, per_host


CUBES = "2x2x1 2x2x2 2x2x4 2x4x4 4x4x4 4x4x8 4x4x12 4x8x8 8x8x8 8x8x12 8x8x16 8x16x16"
FLAT = "1x1 2x2 2x4 4x4 4x8 8x8 8x16 16x16"
TPU_TYPES = [
    *types("v3", "tpu-v3-device", 2, "2x2"),
    *types("v3", "tpu-v3-slice", 2, "4x4 4x8 8x8 8x16 16x16 16x32 32x32"),
    *types("v4", "tpu-v4-podslice", 2, CUBES),
    *types("v5p", "tpu-v5p-slice", 2, CUBES + " 16x16x16 16x16x24"),
    *types("tpu7x", "tpu7x", 2, CUBES + " 16x16x16 16x16x24"),
    *types("v5litepod", "tpu-v5-lite-podslice", 1, FLAT),
    *types("v6e", "tpu-v6e-slice", 1, FLAT),
]
