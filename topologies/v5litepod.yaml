# Cloud's other name for v5e.
name: v5litepod
base: v5e
