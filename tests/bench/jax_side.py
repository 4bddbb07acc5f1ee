"""Times a program on JAX's fake CPU devices, and exports it: jax_side.py PROGRAM FOLDER"""

import json
import resource
import statistics
import sys
import time

import jax
import jax.numpy as jnp
import numpy as np
import tpuslice_jax
from jax import lax

name, folder = sys.argv[1:]
is_product = name in ("bf16", "int8")
side = 8 if is_product else 4
jax.config.update("jax_num_cpu_devices", side * side)
mesh = jax.sharding.Mesh(np.array(jax.devices()).reshape(side, side), ("x", "y"))
random = np.random.default_rng(0)


def sharded(*spec):
    return jax.NamedSharding(mesh, jax.P(*spec))


def values(shape, *spec, dtype=jnp.bfloat16):
    numbers = random.integers(-8, 8, shape, dtype=np.int8)
    return jax.device_put(
        numbers if name == "int8" else (numbers / 256).astype(dtype), sharded(*spec)
    )


def product():
    wide = jnp.int32 if name == "int8" else jnp.float32
    function = jax.jit(
        lambda a, b: jnp.matmul(a, b, preferred_element_type=wide), out_shardings=sharded("x", "y")
    )
    return function, [values((4096, 4096), "x", "y") for _ in range(2)]


def attend(q, k, v):
    weights = jax.nn.softmax(jnp.einsum("bshe,bthe->bhst", q, k) * 128**-0.5)
    return jnp.einsum("bhst,bthe->bshe", weights, v)


def block(tokens):
    def normed(h):
        return h * lax.rsqrt((h * h).mean(-1, keepdims=True) + 1e-6)

    def function(x, wq, wk, wv, wo, w1, w2):
        mixed = attend(*(jnp.einsum("bsd,dhe->bshe", normed(x), w) for w in (wq, wk, wv)))
        x = x + jnp.einsum("bshe,hed->bsd", mixed, wo)
        return x + jax.nn.gelu(normed(x) @ w1) @ w2

    return jax.jit(function, out_shardings=sharded("x")), [
        values((4, tokens // 4, 2048), "x"),
        *(values((2048, 16, 128), None, "y") for _ in range(3)),
        values((16, 128, 2048), "y"),
        values((2048, 8192), None, "y"),
        values((8192, 2048), "y"),
    ]


def recurrence():
    def function(h, xs, w):
        return lax.scan(lambda h, x: (jnp.tanh(h @ w + x),) * 2, h, xs)[1]

    return jax.jit(function), [
        values((64, 256), "x"),
        values((512, 64, 256), None, "x"),
        values((256, 256)),
    ]


def adam():
    def function(w, g, m, v):
        m, v = 0.9 * m + 0.1 * g, 0.99 * abs(v) + 0.01 * g * g
        return w - 1e-3 * m / (jnp.sqrt(v) + 1e-8), m, v

    return jax.jit(function), [values((4096, 4096), "x", "y", dtype=jnp.float32) for _ in range(4)]


def noise():
    function = jax.jit(lambda key, x: x + jax.random.normal(key, x.shape))
    key = jax.device_put(jax.random.key(1), sharded())
    return function, [key, values((2048, 4096), "x", "y", dtype=jnp.float32)]


def attention():
    return jax.jit(attend), [values((4, 1024, 16, 64), "x", None, "y") for _ in range(3)]


if name.startswith("block"):
    jitted, arguments = block(int(name.removeprefix("block")))
else:
    others = {"recurrence": recurrence, "adam": adam, "noise": noise, "attention": attention}
    jitted, arguments = product() if is_product else others[name]()
times = []
for _ in range(6):
    start = time.perf_counter()
    jax.block_until_ready(jitted(*arguments))
    times.append(time.perf_counter() - start)
mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
if not is_product:
    tpuslice_jax.export(jitted, arguments, folder, topology="v5e-16")
print(json.dumps({"seconds": statistics.median(times[1:]), "mib": mib}))
