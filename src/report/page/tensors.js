// Which block of a tensor lies on which chips.

/**
 * A tensor's blocks, with its last sharded dimension across and the others down.
 * @param {any} tensor
 * @param {any} slice
 */
function tensorBlocks(tensor, slice) {
  /** @type {{ name: string, size: number }[]} */
  const mesh = slice.mesh;
  /** @type {string[][]} */
  const spec = tensor.sharding;
  const across = Math.max(
    1,
    spec.findLastIndex((axes) => axes.length > 0),
  );
  const sides = [spec.slice(0, across).flat(), spec[across] ?? []].map((names) =>
    names.map((name) => mesh.findIndex((axis) => axis.name === name)),
  );
  const [rows, columns] = sides.map((axes) =>
    axes.reduce((count, axis) => count * mesh[axis].size, 1),
  );
  /** @type {number[][]} */
  const holders = Array.from({ length: rows * columns }, () => []);
  for (const [position, chip] of slice.chip_at.entries()) {
    const at = meshCoordinates(mesh, position);
    holders[sides.flat().reduce((index, axis) => index * mesh[axis].size + at[axis], 0)].push(chip);
  }
  return { rows, columns, holders };
}

/**
 * @param {Record<string, any>} tensors
 * @param {any} slice
 */
function showTensors(tensors, slice) {
  const names = Object.keys(tensors);
  const caption = remark("");
  let blocks = tensorBlocks(tensors[names[0]], slice);
  /** @type {Parameters<typeof drawing>[2]} */
  const paint = (pen, width, height, hints) => {
    const { rows, columns, holders } = blocks;
    const [wide, tall] = [width / columns, height / rows];
    const gap = Math.min(wide, tall) > 6 ? 2 : 0;
    for (const [i, chips] of holders.entries()) {
      const box = {
        x: (i % columns) * wide,
        y: Math.floor(i / columns) * tall,
        width: wide - gap,
        height: tall - gap,
      };
      const text = `chip${chips.length > 1 ? "s" : ""} ${chips.slice(0, 32).join(", ")}${chips.length > 32 ? ", …" : ""}`;
      Object.assign(pen, { fillStyle: hue(i, holders.length) }).fillRect(
        box.x,
        box.y,
        box.width,
        box.height,
      );
      if (tall > 14)
        write(pen, text, [box.x + wide / 2, box.y + tall / 2], "center", "#10131a", wide - 6);
      hints.push({ ...box, text });
    }
  };
  const { canvas, repaint } = drawing(
    "A tensor's blocks",
    (width) => Math.min(400, width * 0.8),
    paint,
  );
  /** @param {number} index */
  const open = (index) => {
    const tensor = tensors[names[index]];
    const spec = tensor.sharding
      .map((/** @type {string[]} */ axes) => axes.join("+") || "whole")
      .join(", ");
    blocks = tensorBlocks(tensor, slice);
    caption.textContent =
      `${tensor.dtype} [${tensor.shape.join(", ")}] as [${spec}]. ` +
      `Each shard is [${tensor.shard_shape.join(", ")}], and takes ${bytesText(tensor.padded_shard_bytes)}.`;
    repaint();
  };
  card(
    "Where a tensor lies",
    "half",
    element("div", "row", chooser("Tensor", names, open)),
    canvas,
    caption,
  );
  open(0);
}
