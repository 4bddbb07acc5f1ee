# A product on a ring of 8 chips whose routers have finite buffers and two virtual channels. A is
# gathered round the ring. The README runs it aligned, misaligned and deadlocked.
topology:
  base: ring:8
  interconnect:
    router: {virtual_channels: 2, buffer_kb: 256}
    comm_params: {allgather_algorithm: ring}
mesh: {x: 8}
placement: best
tensors:
  a: {shape: [4096, 2048], dtype: bf16, sharding: [x, null]}
  b: {shape: [2048, 1024], dtype: bf16, sharding: [null, x]}
steps:
  - {op: matmul, inputs: [a, b], output: c, sharding: [null, x]}
