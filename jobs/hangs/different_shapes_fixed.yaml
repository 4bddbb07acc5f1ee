# The last chip pads its batch to the common shape.
topology: ring:8
mesh: {x: 8}
tensors:
  a: {shape: [8, 1024], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    steps:
      - {op: buffer, like: a, output: a, only: {x: 7}}
      - {op: all_reduce, inputs: [a], output: b}
