# A training step of a two-layer MLP. Each chip has all the weights and a part of the batch, so the
# gradients are all-reduced.
topology: v5e-16
mesh: {data: -1}
sizes: {batch: 2048, d: 256, ff: 4*d}
tensors:
  x: {shape: [batch, d], dtype: bf16, sharding: [data, null]}
  target: {shape: [batch, d], dtype: bf16, sharding: [data, null]}
  w1: {shape: [d, ff], dtype: bf16, scale: 0.05, donate: true}
  w2: {shape: [ff, d], dtype: bf16, scale: 0.05, donate: true}
steps:
  - {op: matmul, inputs: [x, w1], output: z}
  - {op: gelu, inputs: [z], output: h}
  - {op: matmul, inputs: [h, w2], output: y}
  - {op: subtract, inputs: [y, target], output: dy}
  - {op: einsum, equation: "bf,bd->fd", inputs: [h, dy], output: dw2, sharding: []}
  - {op: einsum, equation: "bd,fd->bf", inputs: [dy, w2], output: dh}
  - {op: gelu_grad, inputs: [z, dh], output: dz}
  - {op: einsum, equation: "bd,bf->df", inputs: [x, dz], output: dw1, sharding: []}
  - {op: multiply, inputs: [dw2], value: -0.0001, output: step}
  - {op: add, inputs: [w2, step], output: w2}
  - {op: multiply, inputs: [dw1], value: -0.0001, output: step}
  - {op: add, inputs: [w1, step], output: w1}
outputs: [w1, w2]
