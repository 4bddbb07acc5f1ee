# Multiply, then reduce-scatter: each chip has a part of the contraction, and the sums move.
topology: ring:8
mesh: {x: 8}
sizes: {n: 1024}
tensors:
  a: {shape: [n, n], dtype: bf16, sharding: [null, x]}
  b: {shape: [n, n], dtype: bf16, sharding: [x, null]}
steps:
  - {op: matmul, inputs: [a, b], output: c, sharding: [x, null], algorithm: reduce_scatter}
