# TPU v3.
name: v3
cores:
  count: 2                                   # JAX tpu_info.py
  device_link:                               # JAX shows each core as a device
    bandwidth_gbps: 420                      # assumed: 6 times an ICI link
    latency_us: 0.25                         # assumed
mxu:
  per_core: 2                                # JAX tpu_info.py
  depth: 128                                 # JAX tpu_info.py
  width: 128                                 # JAX tpu_info.py
  rows_in: 8                                 # scaling book
  frequency_ghz: 0.94                        # Jouppi et al. 2023, second-hand
peak_tflops:
  bf16: 123                                  # Cloud TPU docs, v3
vector_tflops: {f32: 7.7}                    # assumed: 4 units of 8x128 lanes a core
compute_efficiency: 0.9                      # assumed
compute_dma_overlap_rate: 1                  # assumed
launch_us: 1.5                               # assumed
memory:
  gmem:
    capacity_gb: 32                          # Cloud TPU docs, v3
    reserved_gb: 1.04                        # a core offers 15.48 GiB in jax-ml/jax#7502
    bandwidth_gbps: 900                      # Cloud TPU docs, v3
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
