# All chips name the same groups.
topology: ring:8
mesh: {x: 8}
tensors:
  a: {shape: [8, 1024], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: [x]}
    steps:
      - {op: all_reduce, inputs: [a], output: b, groups: [[0, 1, 2, 3], [4, 5, 6, 7]]}
