# Chip 0 alone logs a gathered value, so it waits in a gather that no other chip joins.
topology: v5e-8
mesh: {x: 8}
tensors:
  a: {shape: [8, 1024], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: [x]}
    steps:
      - {op: all_gather, inputs: [a], output: all, only: {x: 0}}
      - {op: outfeed, inputs: [all], only: {x: 0}}
      - {op: all_reduce, inputs: [a], output: b}
