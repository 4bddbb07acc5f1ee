# One axis after another leaves most links idle. A TPU uses all six ports at once.
topology: torus:4x4x4
mesh: {x: 4, y: 4, z: 4}
tensors:
  a: {shape: [64, 262144], sharding: [[x, y, z]]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: []}
    steps:
      - {op: all_reduce, inputs: [a], output: b, algorithm: dimension_ring}
      - {op: all_reduce, inputs: [b], output: b, algorithm: multiport}
