# A hand-written ring on an axis that has no link from its last chip to its first.
topology: mesh:8
mesh: {x: 8}
tensors:
  a: {shape: [8, 1024], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: [x]}
    steps:
      - {op: all_gather, inputs: [a], output: b, algorithm: ring, neighbors_only: true}
