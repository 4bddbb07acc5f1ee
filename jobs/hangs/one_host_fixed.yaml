# Every host runs the job.
topology: v4-32
mesh: {x: 16}
tensors:
  a: {shape: [16, 1024], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    steps:
      - {op: barrier}
