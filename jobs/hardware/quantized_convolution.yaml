# A 3x3 convolution in int8. The report gives im2col's growth, and the error that rounding adds.
topology: v5e-4
mesh: {data: -1}
tensors:
  images: {shape: [8, 32, 32, 64], sharding: [data]}
  filter: {shape: [3, 3, 64, 128], scale: 0.1}
steps:
  - {op: quantize, inputs: [images], output: q, scale_output: image_scale}
  - {op: quantize, inputs: [filter], output: w, scale_output: filter_scale}
  - {op: conv2d, inputs: [q, w], output: sums}
  - {op: multiply, inputs: [image_scale, filter_scale], output: scale}
  - {op: dequantize, inputs: [sums, scale], output: y, dtype: bf16}
