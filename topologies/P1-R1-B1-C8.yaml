# SG2262 chips in the pod, rack, board and chip format. Every figure is assumed, as in the format's
# own example of this name.
name: P1-R1-B1-C8

pods:
- count: 1
  racks:
  - count: 1
    boards:
    - count: 1
      chips:
      - name: SG2262       # chips/SG2262.yaml
        preset_id: sg2262  # optional
        count: 8

interconnect:
  links:
    c2c: { bandwidth_gbps: 400, latency_us: 0.15 }
    b2b: { bandwidth_gbps: 400, latency_us: 2.0 }
    r2r: { bandwidth_gbps: 400, latency_us: 3.0 }
    p2p: { bandwidth_gbps: 400, latency_us: 5.0 }
  comm_params:
    allreduce_algorithm: "ring"
    alltoall_algorithm: "pairwise"
    enable_compute_comm_overlap: true
    network_efficiency: 0.85
    bandwidth_utilization: 0.95
    sync_latency_us: 0
    switch_latency_us: 1.0
    cable_latency_us: 0.025
    memory_read_latency_us: 0.15
    memory_write_latency_us: 0.01
    noc_latency_us: 0.05
    die_to_die_latency_us: 0.04
