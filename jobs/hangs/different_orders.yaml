# Half of the chips gather and then reduce; the others do it the other way round.
topology: ring:8
mesh: {x: 8}
tensors:
  a: {shape: [8, 1024], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: [x]}
    steps:
      - {op: all_gather, inputs: [a], output: all, only: {x: 0-3}}
      - {op: all_reduce, inputs: [a], output: b}
      - {op: all_gather, inputs: [a], output: all, only: {x: 4-7}}
