# The collective matmul: A goes round the ring a block at a time, behind the products. Set
# steps.0.algorithm to gather to see what the overlap hides.
topology: ring:8
mesh: {x: 8}
sizes: {n: 2048}
tensors:
  a: {shape: [n, n], dtype: bf16, sharding: [x, null]}
  b: {shape: [n, n], dtype: bf16, sharding: [null, x]}
steps:
  - {op: matmul, inputs: [a, b], output: c, sharding: [null, x], algorithm: collective_matmul}
