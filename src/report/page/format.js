// Units and colours.

/** @param {number} value */
function rounded(value) {
  return String(Number(value.toPrecision(3)));
}

/**
 * @param {number} value
 * @param {number} base
 * @param {string[]} units
 */
function scaled(value, base, units) {
  let unit = 0;
  for (; value >= base && unit < units.length - 1; unit++) value /= base;
  return `${value >= 1000 ? Math.round(value) : rounded(value)} ${units[unit]}`;
}

/** @param {number | undefined} us */
function timeText(us) {
  return us === undefined ? "" : scaled(us, 1000, ["µs", "ms", "s"]);
}

/** @param {number | undefined} bytes */
function bytesText(bytes) {
  return bytes === undefined ? "" : scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]);
}

/** @param {number | undefined} share */
function percentText(share) {
  return share === undefined ? "" : `${(100 * share).toFixed(1)}%`;
}

/**
 * One of `count` colours that are told apart on both light and dark paper.
 * @param {number} index
 * @param {number} count
 */
function hue(index, count) {
  return `oklch(${index % 2 && count > 6 ? 0.76 : 0.66} 0.14 ${250 + (360 * index) / count})`;
}

/** @param {string} name A colour of the style sheet. */
function themed(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
