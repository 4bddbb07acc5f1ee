# An all-reduce is a reduce-scatter and then an all-gather: the first two rows add up to the third.
topology: ring:8
mesh: {x: 8}
tensors:
  a: {shape: [8, 262144], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: [x]}
    steps:
      - {op: reduce_scatter, inputs: [a], output: part, dim: 1, algorithm: ring}
      - {op: all_gather, inputs: [part], output: b, dim: 1, algorithm: ring}
      - {op: all_reduce, inputs: [b], output: b, reduction: max, algorithm: ring}
