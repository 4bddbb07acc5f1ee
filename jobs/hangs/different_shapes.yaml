# The last chip has a shorter batch, so its all-reduce is not the one that the others issue.
topology: ring:8
mesh: {x: 8}
tensors:
  a: {shape: [8, 1024], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    steps:
      - {op: buffer, shape: [1, 1000], output: short}
      - {op: all_reduce, inputs: [a], output: b, only: {x: 0-6}}
      - {op: all_reduce, inputs: [short], output: c, only: {x: 7}}
