# All chips issue their collectives in one order.
topology: ring:8
mesh: {x: 8}
tensors:
  a: {shape: [8, 1024], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: [x]}
    steps:
      - {op: all_gather, inputs: [a], output: all}
      - {op: all_reduce, inputs: [a], output: b}
