# No real chip: round figures, with nothing lost to inefficiency.
name: teaching
cores:
  count: 1                                   # assumed
mxu:
  per_core: 4                                # assumed
  depth: 128                                 # assumed
  width: 128                                 # assumed
  rows_in: 8                                 # assumed
  frequency_ghz: 1                           # assumed
peak_tflops:
  bf16: 131.072                              # assumed
  f16: 131.072                               # assumed
  fp8: 262.144                               # assumed
  int8: 262.144                              # assumed
  int4: 524.288                              # assumed
vector_tflops: {f32: 4}                      # assumed
compute_efficiency: 1                        # assumed
compute_dma_overlap_rate: 1                  # assumed
launch_us: 0                                 # assumed
memory:
  gmem:
    capacity_gb: 32                          # assumed
    reserved_gb: 0                           # assumed
    bandwidth_gbps: 1000                     # assumed
    utilization: 1                           # assumed
  lmem:
    capacity_kb: 32768                       # assumed
    utilization: 1                           # assumed
tile:
  columns: 128                               # assumed
  rows_32_bit: 8                             # assumed
  rows_16_bit: 8                             # assumed
  rows_8_bit: 32                             # assumed
pcie_gbps: 10                                # assumed
