# Logical neighbours are physical neighbours, so nothing is forwarded.
topology: {base: "ring:8", interconnect: {router: {virtual_channels: 1, buffer_kb: 256}}}
mesh: {x: 8}
placement: best
tensors:
  a: {shape: [8, 1048576], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: [x]}
    steps:
      - {op: ppermute, inputs: [a], output: b, shift: 1}
