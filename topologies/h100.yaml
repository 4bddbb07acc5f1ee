# Servers of 8 H100s on a fat tree, for comparison: h100-1, h100-8, h100-1024, or h100:8xSERVERS.
name: h100
chip: h100
servers:
  shape: [8, 1]                              # NVIDIA's DGX H100
  switch_ports: 64                           # assumed
generation:
  counted_per_chip: 1                        # assumed: a name counts GPUs
interconnect:
  links:
    c2c:
      bandwidth_gbps: 450                    # NVIDIA's H100 SXM figures: NVLink, each way
      latency_us: 1                          # assumed
    b2b:
      bandwidth_gbps: 50                     # assumed: 400 Gb/s for each GPU
      latency_us: 2                          # assumed
    r2r:
      bandwidth_gbps: 50                     # assumed: 400 Gb/s for each GPU
      latency_us: 2                          # assumed
    p2p:
      bandwidth_gbps: 12.5                   # assumed
      latency_us: 25                         # assumed
  comm_params:
    enable_compute_comm_overlap: true        # assumed
    network_efficiency: 0.8                  # assumed
    bandwidth_utilization: 1                 # assumed: part of the efficiency
    sync_latency_us: 5                       # assumed
    switch_latency_us: 0.2                   # assumed
    cable_latency_us: 0                      # assumed: part of the other latencies
    memory_read_latency_us: 0                # assumed: part of the other latencies
    memory_write_latency_us: 0               # assumed: part of the other latencies
    noc_latency_us: 0                        # assumed: part of the other latencies
    die_to_die_latency_us: 0                 # assumed: part of the other latencies
