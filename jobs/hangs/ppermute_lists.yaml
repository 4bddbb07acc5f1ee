# Each host lists only the pairs that start on it, so neither meets the other.
topology: ring:8
mesh: {x: 8}
tensors:
  a: {shape: [8, 1024], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: [x]}
    steps:
      - {op: ppermute, inputs: [a], output: b, perm: [[0, 1], [1, 2], [2, 3], [3, 4]], only: {x: 0-3}}
      - {op: ppermute, inputs: [a], output: b, perm: [[4, 5], [5, 6], [6, 7], [7, 0]], only: {x: 4-7}}
