# A short name for TPU7x.
name: v7x
base: tpu7x
