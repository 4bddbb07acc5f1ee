# With no wraparound, a one-way ring must cross the whole line to close. `line` does not.
topology: mesh:8
mesh: {x: 8}
tensors:
  a: {shape: [8, 65536], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: [x]}
    steps:
      - {op: all_gather, inputs: [a], output: b, algorithm: ring}
      - {op: reduce_scatter, inputs: [b], output: b, algorithm: line}
