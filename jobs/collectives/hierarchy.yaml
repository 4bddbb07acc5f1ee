# Where links get slower from board to rack to pod, it pays to reduce on the fast ones first.
topology: P2-R2-B2-C4
mesh: {x: 32}
tensors:
  a: {shape: [32, 262144], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: []}
    steps:
      - {op: all_reduce, inputs: [a], output: b, algorithm: ring}
      - {op: all_reduce, inputs: [b], output: b, algorithm: hierarchical}
