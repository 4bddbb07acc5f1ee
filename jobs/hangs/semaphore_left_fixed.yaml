# Both copies are awaited.
topology: ring:8
mesh: {x: 8}
tensors:
  a: {shape: [8, 1024], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: [x]}
    steps:
      - {op: buffer, like: a, output: b}
      - {op: buffer, like: a, output: c}
      - {op: barrier}
      - {op: remote_copy, inputs: [a], into: b, to: {x: 1}, semaphore: arrived}
      - {op: wait, semaphore: arrived, like: a}
      - {op: barrier}
      - {op: remote_copy, inputs: [a], into: c, to: {x: 1}, semaphore: arrived}
      - {op: wait, semaphore: arrived, like: a}
