# A whole pod of TPU 8i.
name: boardfly
base: 8i
