// Opens each kind of page in headless Chromium. TPUSLICE names the command, and SCREENSHOTS, if
// set, a folder for pictures of each page: wide and light, then narrow and dark.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "tpuslice-page-"));
const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
after(() => browser.close().then(() => rmSync(folder, { recursive: true })));

function pageTest(name, words, check) {
  test(name, async () => {
    const file = join(folder, `${name}.html`);
    const command = process.env.TPUSLICE ?? "build/tpuslice";
    assert.equal(spawnSync(command, [...words, "--html", file], { encoding: "utf8" }).stderr, "");
    assert.ok(statSync(file).size < 5e6);
    const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, offline: true });
    const problems = [];
    page.on("console", (message) => problems.push(message.text()));
    page.on("pageerror", (error) => problems.push(error.stack));
    page.on(
      "request",
      (request) => request.url().startsWith("http") && problems.push(request.url()),
    );
    await page.goto(`file://${file}`);
    assert.deepEqual(problems, []);
    await check(page);
    for (const [width, colorScheme] of [
      [1200, "light"],
      [390, "dark"],
    ]) {
      await page.setViewportSize({ width, height: 900 });
      await page.emulateMedia({ colorScheme });
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
      assert.doesNotMatch(await page.innerText("main"), /undefined|NaN/);
      if (process.env.SCREENSHOTS)
        await page.screenshot({
          path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png`,
          fullPage: true,
        });
    }
    assert.deepEqual(problems, []);
    await page.close();
  });
}

const card = (page, title) =>
  page.locator("section", { has: page.locator("h2", { hasText: title }) });

async function assertRepaints(section, action) {
  const picture = () =>
    section
      .locator("canvas")
      .first()
      .evaluate((canvas) => canvas.toDataURL());
  const before = await picture();
  await action();
  assert.notEqual(await picture(), before);
}

pageTest("job", ["run", "jobs/models/megatron_mlp.yaml"], async (page) => {
  assert.match(await page.innerText("h1"), /µs modelled, bound by/);
  const [slice, tensor, steps, held, timeline] = [
    "The slice",
    "Where a tensor",
    "step by step",
    "each chip holds",
    "timeline",
  ].map((title) => card(page, title));
  await assertRepaints(slice, () => slice.getByLabel("Chips by").selectOption("model"));
  await assertRepaints(slice, () => slice.getByLabel("Links by").selectOption("tier"));
  await assertRepaints(tensor, () => tensor.getByLabel("Tensor").first().selectOption("w1"));
  await assertRepaints(timeline, () => timeline.getByLabel("Zoom").fill("0.2"));
  await assertRepaints(held, () => steps.getByText("Step", { exact: true }).click());
  assert.match(await steps.innerText(), / 1 of \d+ steps/);
  await steps.getByText("Back").click();
  assert.match(await steps.innerText(), / 0 of \d+ steps/);
  await assertRepaints(steps, () => steps.getByLabel("Position").fill("0.9"));
  await steps.getByText("Play").click();
  await steps.getByText(/ [1-9] of \d+ steps/).waitFor();
  await steps.getByText("Pause").click();
  await steps.getByText("Play").waitFor();
});

pageTest(
  "pod",
  ["estimate", "jobs/models/llama3_70b_train.yaml", "--topology", "v5p:16x16x16"],
  async (page) => {
    assert.match(await card(page, "Left out").innerText(), /timeline stops after/);
  },
);

pageTest("cube", ["estimate", "jobs/products/3d.yaml"], async (page) => {
  const slice = card(page, "The slice");
  await slice.locator("canvas").hover();
  await page.mouse.down();
  await assertRepaints(slice, () =>
    slice.locator("canvas").hover({ position: { x: 250, y: 200 } }),
  );
  await page.mouse.up();
});

pageTest("deadlock", ["estimate", "jobs/hangs/full_buffers.yaml"], async (page) => {
  assert.match(await card(page, "Where it stops").innerText(), /Each arrow waits/);
});

const markup = "</script><img src=x onerror=console.log(1)><!--";
pageTest(
  "names",
  ["estimate", "jobs/matmul.yaml", "--set", `steps.0.output="${markup}"`, "--set", "outputs=[]"],
  async (page) => {
    assert.ok((await page.innerText("main")).includes(markup));
    assert.equal(await page.locator("img").count(), 0);
  },
);

const charts = {
  collective:
    "collective all_reduce --topology torus:4x4 --bytes 1K:64M --factor 16 --algorithm all --estimate",
  sweep: "sweep jobs/models/fsdp.yaml --vary sizes.batch=[512,8192,131072] --vary prefetch=[0,3]",
  search: "search jobs/models/megatron_mlp.yaml --effort 0.1",
  topology: "topology v4:4x4x8:twisted",
  servers: "topology h100-32",
};
for (const [name, line] of Object.entries(charts))
  pageTest(name, line.split(" "), async (page) => assert.ok(await page.locator("canvas").count()));

for (const [name, line] of [
  ["mxu", "mxu 3 8 4 --array 4x4"],
  ["mxu-large", "mxu 100 256 256"],
])
  pageTest(name, line.split(" "), async (page) => {
    const wave = card(page, "wavefront");
    await assertRepaints(wave, () =>
      wave.getByLabel("Position").fill(name === "mxu" ? "8" : "290"),
    );
  });
