# TPU v4. Both cores act as one device. Its 128 MiB of CMEM is not modelled.
name: v4
cores:
  count: 2                                   # JAX tpu_info.py
mxu:
  per_core: 4                                # JAX tpu_info.py
  depth: 128                                 # JAX tpu_info.py
  width: 128                                 # JAX tpu_info.py
  rows_in: 8                                 # scaling book
  frequency_ghz: 1.05                        # Jouppi et al. 2023, second-hand
peak_tflops:
  bf16: 275                                  # Cloud TPU docs, v4
  int8: 275                                  # Cloud TPU docs, v4
vector_tflops: {f32: 8.6}                    # assumed: 4 units of 8x128 lanes a core
compute_efficiency: 0.9                      # assumed
compute_dma_overlap_rate: 1                  # assumed
launch_us: 1.5                               # assumed
memory:
  gmem:
    capacity_gb: 32                          # Cloud TPU docs, v4
    reserved_gb: 1.25                        # 30.75 GiB usable in MaxText pull 4117
    bandwidth_gbps: 1200                     # Cloud TPU docs, v4
    utilization: 0.85                        # assumed
  lmem:
    capacity_kb: 16384                       # JAX tpu_info.py
    utilization: 1                           # assumed
tile:
  columns: 128                               # JAX Pallas docs and tpu_info.py
  rows_32_bit: 8                             # JAX Pallas docs and tpu_info.py
  rows_16_bit: 8                             # JAX Pallas docs and tpu_info.py
  rows_8_bit: 32                             # JAX Pallas docs and tpu_info.py
pcie_gbps: 16                                # scaling book
