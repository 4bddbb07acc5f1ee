# The wait comes before the read.
topology: ring:8
mesh: {x: 8}
tensors:
  a: {shape: [8, 1024], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {c: [x]}
    steps:
      - {op: buffer, like: a, output: b}
      - {op: barrier}
      - {op: remote_copy, inputs: [a], into: b, to: {x: 1}, semaphore: arrived}
      - {op: wait, semaphore: arrived, like: a}
      - {op: add, inputs: [a, b], output: c}
