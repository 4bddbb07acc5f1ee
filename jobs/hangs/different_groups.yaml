# Some chips reduce in pairs while the others reduce in fours.
topology: ring:8
mesh: {x: 8}
tensors:
  a: {shape: [8, 1024], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: [x]}
    steps:
      - {op: all_reduce, inputs: [a], output: b, groups: [[0, 1], [2, 3], [4, 5], [6, 7]], only: {x: 0-1}}
      - {op: all_reduce, inputs: [a], output: b, groups: [[0, 1, 2, 3], [4, 5, 6, 7]], only: {x: 2-7}}
