# TPU 8i. Its real clock is not published.
name: 8i
cores:
  count: 2                                   # JAX tpu_info.py
  device_link:                               # JAX shows each core as a device
    bandwidth_gbps: 1200                     # assumed: 6 times an ICI link
    latency_us: 0.25                         # assumed
mxu:
  per_core: 2                                # JAX tpu_info.py
  depth: 256                                 # JAX tpu_info.py
  width: 256                                 # JAX tpu_info.py
  rows_in: 8                                 # scaling book
  frequency_ghz: 2.1                         # assumed: the clock that gives the peak
peak_tflops:
  bf16: 1101                                 # JAX tpu_info.py
  fp8: 8808                                  # JAX tpu_info.py
  fp4: 10100                                 # Google's TPU 8 deep dive, second-hand
vector_tflops: {f32: 17.2}                   # assumed: 4 units of 8x128 lanes a core
compute_efficiency: 0.85                     # assumed
compute_dma_overlap_rate: 1                  # assumed
launch_us: 1.5                               # assumed
memory:
  gmem:
    capacity_gb: 288                         # JAX tpu_info.py
    reserved_gb: 2.5                         # assumed
    bandwidth_gbps: 8601                     # Google's TPU 8 deep dive, second-hand
    utilization: 0.85                        # assumed
  lmem:
    capacity_kb: 196608                      # JAX tpu_info.py
    utilization: 1                           # assumed
tile:
  columns: 128                               # JAX Pallas docs and tpu_info.py
  rows_32_bit: 8                             # JAX Pallas docs and tpu_info.py
  rows_16_bit: 16                            # JAX Pallas docs and tpu_info.py
  rows_8_bit: 32                             # JAX Pallas docs and tpu_info.py
pcie_gbps: 32                                # assumed
