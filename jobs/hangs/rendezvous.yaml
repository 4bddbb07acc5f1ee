# Sends that wait for their receives, all round a ring.
topology: ring:8
mesh: {x: 8}
tensors:
  a: {shape: [8, 1024], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: [x]}
    steps:
      - {op: send, inputs: [a], to: {x: 1}, rendezvous: true}
      - {op: recv, like: a, output: b, from: {x: -1}}
