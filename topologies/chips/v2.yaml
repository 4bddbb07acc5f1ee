# TPU v2.
name: v2
cores:
  count: 2                                   # JAX tpu_info.py
  device_link:                               # JAX shows each core as a device
    bandwidth_gbps: 372                      # assumed: 6 times an ICI link
    latency_us: 0.25                         # assumed
mxu:
  per_core: 1                                # JAX tpu_info.py
  depth: 128                                 # JAX tpu_info.py
  width: 128                                 # JAX tpu_info.py
  rows_in: 8                                 # scaling book
  frequency_ghz: 0.702                       # from the peak
peak_tflops:
  bf16: 46                                   # JAX tpu_info.py
vector_tflops: {f32: 5.75}                   # assumed: 4 units of 8x128 lanes a core
compute_efficiency: 0.99                     # fitted to one product in the scaling book
compute_dma_overlap_rate: 1                  # assumed
launch_us: 1.5                               # assumed
memory:
  gmem:
    capacity_gb: 16                          # JAX tpu_info.py
    reserved_gb: 1                           # assumed
    bandwidth_gbps: 700                      # Jouppi et al. 2026, second-hand
    utilization: 0.85                        # assumed
  lmem:
    capacity_kb: 16384                       # JAX tpu_info.py
    utilization: 1                           # assumed
tile:
  columns: 128                               # JAX Pallas docs and tpu_info.py
  rows_32_bit: 8                             # JAX Pallas docs and tpu_info.py
  rows_16_bit: 8                             # JAX Pallas docs and tpu_info.py
  rows_8_bit: 32                             # JAX Pallas docs and tpu_info.py
pcie_gbps: 16                                # assumed
