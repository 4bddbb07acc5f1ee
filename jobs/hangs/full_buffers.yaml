# Logical neighbours lie three hops apart, and routers with one channel fill up in a cycle.
topology: {base: "ring:8", interconnect: {router: {virtual_channels: 1, buffer_kb: 256}}}
mesh: {x: 8}
placement: {chips: [0, 3, 6, 1, 4, 7, 2, 5]}
tensors:
  a: {shape: [8, 1048576], sharding: [x]}
steps:
  - op: shard_map
    inputs: [a]
    out_specs: {b: [x]}
    steps:
      - {op: ppermute, inputs: [a], output: b, shift: 1}
