# TPU7x (Ironwood). Its real clock is not published.
name: tpu7x
cores:
  count: 2                                   # JAX tpu_info.py
  device_link:                               # JAX shows each core as a device
    bandwidth_gbps: 600                      # Cloud TPU docs, TPU7x: 6 times an ICI link
    latency_us: 0.25                         # assumed
mxu:
  per_core: 2                                # JAX tpu_info.py
  depth: 256                                 # JAX tpu_info.py
  width: 256                                 # JAX tpu_info.py
  rows_in: 8                                 # scaling book
  frequency_ghz: 4.4                         # assumed: the clock that gives the peak
peak_tflops:
  bf16: 2307                                 # Cloud TPU docs, TPU7x
  fp8: 4614                                  # Cloud TPU docs, TPU7x
vector_tflops: {f32: 18}                     # assumed: 4 units of 8x128 lanes a core
compute_efficiency: 0.83                     # fitted
compute_dma_overlap_rate: 1                  # assumed
launch_us: 1.5                               # fitted
memory:
  gmem:
    capacity_gb: 192                         # Cloud TPU docs, TPU7x
    reserved_gb: 2.5                         # assumed
    bandwidth_gbps: 7380                     # Cloud TPU docs, TPU7x
    utilization: 0.867                       # fitted
  lmem:
    capacity_kb: 65536                       # JAX tpu_info.py
    utilization: 1                           # assumed
tile:
  columns: 128                               # JAX Pallas docs and tpu_info.py
  rows_32_bit: 8                             # JAX Pallas docs and tpu_info.py
  rows_16_bit: 16                            # JAX Pallas docs and tpu_info.py
  rows_8_bit: 32                             # JAX Pallas docs and tpu_info.py
pcie_gbps: 32                                # assumed
