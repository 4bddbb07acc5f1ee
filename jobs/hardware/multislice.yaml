# A weight gradient summed over two slices. The `replica` axis crosses the data-centre network.
topology: {base: v5e-16, slices: 2}
mesh: {replica: 2, data: 16}
tensors:
  x: {shape: [8192, 1024], dtype: bf16, sharding: [[replica, data]]}
  dy: {shape: [8192, 1024], dtype: bf16, sharding: [[replica, data]]}
steps:
  - {op: einsum, equation: "bd,bf->df", inputs: [x, dy], output: dw, sharding: [data]}
