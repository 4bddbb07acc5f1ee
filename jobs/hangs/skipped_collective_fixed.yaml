# Every chip takes part in the gather. Only the logging is left to chip 0.
topology: v5e-8
mesh: {x: 8}
tensors:
  a: {shape: [8, 1024], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: [x]}
    steps:
      - {op: all_gather, inputs: [a], output: all}
      - {op: outfeed, inputs: [all], only: {x: 0}}
      - {op: all_reduce, inputs: [a], output: b}
