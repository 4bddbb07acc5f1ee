# 3D: each chip multiplies one pair of blocks, and the sums are added along the third axis.
topology: torus:4x4x4
mesh: {x: 4, y: 4, z: 4}
sizes: {n: 1024}
tensors:
  a: {shape: [n, n], dtype: bf16, sharding: [x, [z, y]]}
  b: {shape: [n, n], dtype: bf16, sharding: [[z, x], y]}
steps:
  - {op: matmul, inputs: [a, b], output: c, sharding: [x, [y, z]], algorithm: 3d}
