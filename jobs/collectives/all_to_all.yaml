# All-to-all is bound by the bisection. Bruck takes fewer rounds than pairwise, but moves more.
topology: ring:8
mesh: {x: 8}
tensors:
  a: {shape: [8, 65536], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: [x]}
    steps:
      - {op: all_to_all, inputs: [a], output: b, split_dim: 1, concat_dim: 1, algorithm: pairwise}
      - {op: all_to_all, inputs: [b], output: b, split_dim: 1, concat_dim: 1, algorithm: bruck}
