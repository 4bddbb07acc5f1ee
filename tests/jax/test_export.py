"""Exports JAX programs, runs both forms of their HLO, and compares the results with JAX's own.

Usage: JAX_PLATFORMS=cpu PYTHONPATH=python python tests/jax/test_export.py TPUSLICE [TEST...]
"""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import tpuslice_jax
from jax import P, lax

jax.config.update("jax_num_cpu_devices", 8)
COMMAND = sys.argv.pop(1)
MESH = jax.sharding.Mesh(np.array(jax.devices()).reshape(4, 2), ("data", "model"))
RANDOM = np.random.default_rng(7)


def put(values, *spec):
    return jax.device_put(values, jax.NamedSharding(MESH, P(*spec)))


def floats(shape, *spec, dtype=jnp.float32):
    return put(jnp.asarray(RANDOM.standard_normal(shape), dtype), *spec)


def integers(shape, bound, *spec, dtype=np.int32):
    return put(RANDOM.integers(0, bound, shape).astype(dtype), *spec)


def per_shard(function, in_specs, out_specs):
    return jax.shard_map(
        function, mesh=MESH, in_specs=in_specs, out_specs=out_specs, check_vma=False
    )


def tpuslice(*words):
    return subprocess.run([COMMAND, *map(str, words)], capture_output=True, text=True, timeout=120)


class Export(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_job(self, job, wanted, tolerance):
        done = tpuslice(
            "run", job, "--json", "--output-dir", self.folder, "--set", "precision=highest"
        )
        self.assertEqual(done.returncode, 0, done.stderr or done.stdout[:300])
        report = json.loads(done.stdout)
        self.assertEqual(len(report["outputs"]), len(wanted))
        for output, want in zip(report["outputs"].values(), wanted, strict=True):
            got = np.load(output["file"]).astype(np.float64)
            np.testing.assert_allclose(
                got, np.asarray(want).astype(np.float64), rtol=tolerance, atol=tolerance
            )
        return report

    def check(self, function, *arguments, tolerance=1e-4, **options):
        jitted = jax.jit(function, **options)
        job = tpuslice_jax.export(jitted, arguments, self.folder, topology="v5e-8", mesh=MESH)
        wanted = jax.tree.leaves(jitted(*arguments))
        reports = [self.run_job(job, wanted, tolerance)]
        (self.folder / "program.hlo").write_text(jitted.lower(*arguments).compile().as_text())
        return [*reports, self.run_job(job, wanted, tolerance)]

    def test_language_model_step_with_adam(self):
        def loss(weights, tokens, labels):
            x = weights["embed"][tokens]
            x, _ = lax.scan(lambda h, w: (h + jax.nn.gelu(h @ w * 0.2), None), x, weights["layers"])
            logits = jax.nn.log_softmax(jax.nn.standardize(x) @ weights["embed"].T)
            return -jnp.take_along_axis(logits, labels[..., None], -1).mean()

        def step(weights, unused, tokens, labels):
            value, grads = jax.value_and_grad(loss)(weights, tokens, labels)
            return value, jax.tree.map(
                lambda w, g: w - 0.1 * g / (jnp.sqrt(g * g) + 0.1), weights, grads
            )

        weights = {"embed": floats((64, 16), "model"), "layers": floats((3, 16, 16), None, "data")}
        tokens = [integers((8, 6), 64, "data") for _ in range(2)]
        self.check(step, weights, floats((4,)), *tokens)

    def test_sorting_and_selection(self):
        def function(x):
            return (
                lax.top_k(x, 3),
                jnp.sort(x, 0),
                jnp.argsort(x),
                x.argmax(1),
                x.cumsum(1),
                x[::-1, 1::3],
                jnp.pad(x, ((1, 3), (2, 0))),
                jnp.roll(x, 3, 0),
            )

        self.check(function, floats((16, 12), "data", "model"))

    def test_convolutions_and_their_gradients(self):
        def loss(x, w, depthwise):
            layout = ("NHWC", "HWIO", "NHWC")
            y = lax.conv_general_dilated(x, w, (2, 1), "SAME", None, (1, 2), layout)
            y = lax.conv_general_dilated(y, depthwise, (1, 1), "SAME", None, None, layout, 6)
            return lax.reduce_window(
                y, -jnp.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID"
            ).sum()

        arguments = floats((4, 8, 8, 3), "data"), floats((3, 3, 3, 6)), floats((3, 3, 1, 6))
        self.check(jax.grad(loss, (0, 1, 2)), *arguments)

    def test_grouped_convolutions_take_no_more_memory_than_their_arrays(self):
        images = floats((4, 16, 16, 128), "data")
        for groups in (1, 32, 128):

            def function(x, w, groups=groups):
                layout = ("NHWC", "HWIO", "NHWC")
                return lax.conv_general_dilated(x, w, (1, 1), "SAME", None, None, layout, groups)

            weights = floats((3, 3, 128 // groups, 128)) / 8
            sharded = per_shard(function, (P("data"), P()), P("data"))
            for report in self.check(sharded, images, weights):
                shard_bytes = images.nbytes / 4
                self.assertLess(report["hbm"]["peak_bytes"], 4 * shard_bytes + 2 * weights.nbytes)

    def test_random_numbers_and_bits(self):
        def function(key, x, n):
            noise = jax.random.normal(key, x.shape)
            kept = jax.random.bernoulli(jax.random.fold_in(key, 1), 0.5, x.shape)
            return jnp.where(kept, x + noise, 0), (n << 3) ^ (n >> 1) | n % 5, lax.clz(n)

        self.check(
            function, put(jax.random.key(3)), floats((8, 16), "data"), integers((8,), 999, "data")
        )

    def test_collectives_and_branches_by_device(self):
        def function(x):
            index = lax.axis_index("data")
            y = lax.cond(index < 2, jnp.sin, lambda v: v * 2, x)
            y = lax.switch(index, [jnp.cos, jnp.abs, jnp.tanh], y)
            y = lax.fori_loop(0, index, lambda i, v: v + i, y)
            y = lax.ppermute(y, "data", [(0, 1), (1, 2), (2, 3)])
            y = lax.all_to_all(y, "model", 0, 1, tiled=True)
            y = lax.psum_scatter(y, "data", scatter_dimension=1, tiled=True)
            return lax.all_gather(y, "model", tiled=True) + lax.pmax(y.sum(), ("data", "model"))

        spec = P("data", "model")
        self.check(per_shard(function, spec, spec), floats((16, 16), "data", "model"))

    def test_bf16_messages_stay_bf16_and_slices_become_reduce_scatters(self):
        a = floats((32, 64), None, "data", dtype=jnp.bfloat16)
        b = floats((64, 16), "data", dtype=jnp.bfloat16)
        out = jax.NamedSharding(MESH, P("data"))
        for report in self.check(jnp.matmul, a, b, tolerance=0.15, out_shardings=out):
            found = [(c["kind"], c["bytes"]) for c in report["collectives"]]
            self.assertEqual(found, [("reduce_scatter", 32 * 16 * 2)])

    def test_updates_spare_arrays_that_are_still_needed(self):
        def function(x, row):
            def step(stack, i):
                newer = lax.dynamic_update_slice(stack, row * i + stack[:, :1], (0, i))
                return newer, (newer - stack).sum(1)

            base = x * 2
            kept = base.reshape(8, 3, 4)
            first = lax.dynamic_update_slice(base, row, (0, x[0, 0].argmax()))
            return first, kept, lax.scan(step, x + 1, jnp.arange(12)), lax.cumlogsumexp(x, 1)

        self.check(function, floats((8, 12), "data"), floats((8, 1), "data"))

    def test_a_bf16_cache_is_updated_in_place_in_both_forms(self):
        def function(cache, key):
            def step(i, held):
                padded = jnp.pad(jnp.concatenate([key, -key], 2), ((0, 0), (0, 0), (0, 64)))
                return lax.dynamic_update_slice(held, padded * i.astype(key.dtype), (0, i, 0))

            return lax.fori_loop(0, 8, step, cache)

        cache, key = (floats((4, *s), "data", dtype=jnp.bfloat16) for s in ((4096, 128), (1, 32)))
        spmd, compiled = self.check(function, cache, key)
        self.assertEqual(compiled["hbm"]["peak_bytes"] >> 20, spmd["hbm"]["peak_bytes"] >> 20)
        self.assertLess(compiled["time_us"], 1.2 * spmd["time_us"])

    def test_long_running_totals(self):
        def function(x):
            return x.cumsum(1), lax.cummax(x, 1, reverse=True), lax.cumlogsumexp(x, 1), x.argmax(1)

        self.check(function, floats((4, 1024), "data"))

    def test_accumulating_gradients_takes_no_memory_per_round(self):
        def function(w, batches):
            def step(total, x):
                return total + jax.grad(lambda v: jnp.tanh(x @ v).sum())(w), None

            return lax.scan(step, jnp.zeros_like(w), batches)[0]

        weights = floats((256, 256)) / 16
        few, many = (
            self.check(function, weights, floats((n, 8, 256), None, "data")) for n in (4, 32)
        )
        for short, long in zip(few, many, strict=True):
            self.assertLess(long["hbm"]["peak_bytes"], 1.3 * short["hbm"]["peak_bytes"])

    def test_int8_product_and_scatter(self):
        def function(a, b, index):
            c = jnp.matmul(a, b, preferred_element_type=jnp.int32)
            return c, jnp.zeros((5, 8), jnp.int32).at[index].add(c), jnp.bincount(index, length=5)

        a = integers((16, 32), 100, "data", "model", dtype=np.int8)
        self.check(function, a, integers((32, 8), 100, dtype=np.int8), integers((16,), 5, "data"))

    def test_attention_with_rotary_positions(self):
        def function(q, k, v):
            angle = jnp.arange(16)[:, None, None] * 100.0 ** (-jnp.arange(4) / 4)
            low, high = jnp.split(q, 2, -1)
            q = jnp.concatenate([low * jnp.cos(angle), high * jnp.sin(angle)], -1)
            return jax.nn.dot_product_attention(q, k, v, is_causal=True).sum()

        qkv = [floats((4, 16, 2, 8), "data", None, "model") for _ in range(3)]
        self.check(jax.value_and_grad(jax.checkpoint(function), (0, 1, 2)), *qkv)

    def test_control_flow_on_values_is_refused(self):
        jitted = jax.jit(lambda x: lax.while_loop(lambda v: v.sum() < 9, lambda v: v + 1, x))
        job = tpuslice_jax.export(jitted, [floats((8,), "data")], self.folder, topology="v5e-8")
        done = tpuslice("estimate", job)
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, r"program\.hlo:\d+:\d+: error: while .* values in a tensor")

    def test_shapes_alone_on_several_meshes(self):
        def build(mesh):
            def shaped(shape, *spec):
                sharding = jax.NamedSharding(mesh, P(*spec))
                return jax.ShapeDtypeStruct(shape, jnp.bfloat16, sharding=sharding)

            return jax.jit(jnp.matmul), [shaped((8192, 4096), "d", "m"), shaped((4096, 512), "m")]

        meshes = [{"d": 8, "m": 1}, {"d": 2, "m": 4}]
        jobs = tpuslice_jax.export_meshes(build, meshes, self.folder, topology="v5e-8")
        reports = [json.loads(tpuslice("estimate", job, "--json").stdout) for job in jobs]
        self.assertEqual([len(report["collectives"]) for report in reports], [0, 1])
        self.assertEqual(reports[1]["tensors"]["out"]["shard_shape"], [4096, 512])

    def test_one_device(self):
        x = np.arange(12, dtype=np.float32).reshape(3, 4)
        jitted = jax.jit(lambda v, scale: v.T @ v * scale)
        job = tpuslice_jax.export(jitted, [x, 0.5], self.folder, topology="v5e:1x1")
        self.run_job(job, [jitted(x, 0.5)], 1e-6)


if __name__ == "__main__":
    unittest.main()
