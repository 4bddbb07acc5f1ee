# The job was started on one of four hosts, and waits for the others at its first barrier.
topology: v4-32
mesh: {x: 16}
tensors:
  a: {shape: [16, 1024], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    steps:
      - {op: barrier, only: {host: 0}}
