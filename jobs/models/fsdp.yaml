# A training step with fully sharded data parallelism. Each layer's weights are gathered just
# before they are needed, and their gradients are reduce-scattered.
topology: v5e-16
mesh: {data: -1}
sizes: {batch: 1024, d: 256, ff: 4*d, layers: 4}
prefetch: 3
tensors:
  x: {shape: [batch, d], dtype: bf16, sharding: [data, null]}
  w1: {shape: [d, ff], dtype: bf16, sharding: [data, null], scale: 0.05, layers: layers, donate: true}
  w2: {shape: [ff, d], dtype: bf16, sharding: [null, data], scale: 0.05, layers: layers, donate: true}
steps:
  - op: repeat
    times: layers
    keep: [saved, z, h]
    steps:
      - {op: reshard, inputs: [x], output: saved}
      - {op: matmul, inputs: [x, w1], output: z, sharding: [data, null]}
      - {op: gelu, inputs: [z], output: h, remat: true}
      - {op: matmul, inputs: [h, w2], output: x, sharding: [data, null]}
  - {op: reshard, inputs: [x], output: dx}     # the gradient of half the squared output
  - op: repeat
    times: layers
    reverse: true
    steps:
      - {op: einsum, equation: "bf,bd->fd", inputs: [h, dx], output: dw2, sharding: [null, data]}
      - {op: einsum, equation: "bd,fd->bf", inputs: [dx, w2], output: dh, sharding: [data, null]}
      - {op: gelu_grad, inputs: [z, dh], output: dz}
      - {op: einsum, equation: "bd,bf->df", inputs: [saved, dz], output: dw1, sharding: [data, null]}
      - {op: multiply, inputs: [dw2], value: -0.0001, output: step}
      - {op: add, inputs: [w2, step], output: w2}
      - {op: einsum, equation: "bf,df->bd", inputs: [dz, w1], output: dx, sharding: [data, null]}
      - {op: multiply, inputs: [dw1], value: -0.0001, output: step}
      - {op: add, inputs: [w1, step], output: w1}
outputs: [w1, w2]
