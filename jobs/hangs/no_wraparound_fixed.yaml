# `line` goes both ways, and needs no wraparound.
topology: mesh:8
mesh: {x: 8}
tensors:
  a: {shape: [8, 1024], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: [x]}
    steps:
      - {op: all_gather, inputs: [a], output: b, algorithm: line, neighbors_only: true}
