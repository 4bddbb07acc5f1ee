# A small all-reduce pays for rounds, so halving and doubling beats a ring. Sweep sizes.n to see
# the ring catch up.
topology: torus:4x4
mesh: {x: 16}
placement: best
sizes: {n: 256}
tensors:
  a: {shape: [16, n], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: [x]}
    steps:
      - {op: all_reduce, inputs: [a], output: b, algorithm: ring}
      - {op: all_reduce, inputs: [b], output: b, algorithm: halving_doubling}
