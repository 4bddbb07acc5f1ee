# C = A B, with all three cut into blocks over a 4x4 mesh of TPU v5e chips.
topology: v5e-16
mesh: {x: -1, y: 4}
sizes: {n: 2048}
tensors:
  a: {shape: [n, n], dtype: bf16, sharding: [x, y]}
  b: {shape: [n, n], dtype: bf16, sharding: [x, y]}
steps:
  - {op: matmul, inputs: [a, b], output: c, sharding: [x, y]}
outputs: [c]
