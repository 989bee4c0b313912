// Elements, tables and charts. Names are only ever set as text.

export const data = JSON.parse(document.getElementById("data").textContent);
export const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"];
export const GREY = "#94a3b8";
const PAGE = 200;

export const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) node.append(child);
  return node;
}

export const element = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
export const aside = (...children) => element("p", { class: "aside" }, ...children);

export function format(value, decimals = Math.abs(value) >= 100 ? 0 : 2) {
  if (value === null || typeof value === "string") return value ?? "";
  const isTiny = decimals === 2 && value !== 0 && Math.abs(value) < 0.01;
  return (isTiny ? value.toPrecision(1) : value.toFixed(decimals)).replace("-", "−");
}

function decimalsOf([name, values]) {
  if (/probability|_rate/.test(name)) return 3;
  return values.every((value) => value === null || Number.isInteger(value)) ? 0 : 2;
}

// A table's columns by name.
export function columnsOf(table) {
  const divided = (values, divisor) => (divisor === 1 ? values : values.map((value) => value && value / divisor));
  return new Map(table.columns.map(([name, values, divisor]) => [name, divided(values, divisor)]));
}

// Shows columns in a table that sorts. Returns a function that keeps the rows whose `key` has some text.
export function showTable(place, columns, { key, open } = {}) {
  const all = [...columns.values()];
  const order = [...all[0].keys()];
  const kinds = all.map((values) => (values.some((value) => typeof value === "string") ? "text" : "number"));
  const decimals = [...columns].map(decimalsOf);
  const body = element("tbody");
  const foot = aside();
  let wanted = "";
  const row = (index) => {
    const cells = all.map((values, at) => element("td", { class: kinds[at] }, format(values[index], decimals[at])));
    const opening = {
      class: "opens",
      tabindex: 0,
      click: () => open(index),
      keyup: (event) => event.key === "Enter" && open(index),
    };
    return element("tr", open ? opening : {}, cells);
  };
  const draw = (count = PAGE) => {
    const name = (index) => columns.get(key)[index].toLowerCase();
    const rows = wanted ? order.filter((index) => name(index).includes(wanted)) : order;
    if (wanted) rows.sort((a, b) => (name(b) === wanted) - (name(a) === wanted));
    body.replaceChildren(...rows.slice(0, count).map(row));
    const more = element("button", { click: () => draw(count + 5 * PAGE) }, "Show more");
    foot.replaceChildren(
      ...(rows.length > count ? [`${count} of ${rows.length} rows `, more] : rows.length ? [] : ["No row matches."]),
    );
  };
  const sort = (at) => {
    const [values, state] = [all[at], heads[at].ariaSort];
    const rises = state ? state === "descending" : kinds[at] === "text";
    for (const head of heads) head.ariaSort = null;
    heads[at].ariaSort = rises ? "ascending" : "descending";
    const compare = (a, b) => (kinds[at] === "text" ? a.localeCompare(b) : a - b) * (rises ? 1 : -1);
    order.sort((a, b) => (values[a] === null) - (values[b] === null) || compare(values[a], values[b]) || a - b);
    draw();
  };
  const heads = [...columns.keys()].map((name, at) =>
    element("th", { class: kinds[at] }, element("button", { click: () => sort(at) }, name.replaceAll("_", " "))),
  );
  const table = element("table", {}, element("thead", {}, element("tr", {}, heads)), body);
  place.replaceChildren(element("div", { class: "scroll" }, table), foot);
  draw();
  return (text) => {
    wanted = text.trim().toLowerCase();
    draw();
  };
}

export function showDialog(dialog, title, ...content) {
  dialog.replaceChildren(
    element("button", { click: () => dialog.close() }, "Close"),
    element("h2", {}, title),
    ...content,
  );
  dialog.showModal();
}

// Maps values, and zero, to pixels, with round ticks.
function scale(values, from, to) {
  const low = values.reduce((least, value) => Math.min(least, value), 0);
  const high = values.reduce((most, value) => Math.max(most, value), 0);
  const rough = (high - low || 1) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const count = Math.max(Math.ceil(high / step) - first, 1);
  const ticks = Array.from({ length: count + 1 }, (_, at) => Number(((first + at) * step).toPrecision(6)));
  return { ticks, at: (value) => from + ((value / step - first) / count) * (to - from) };
}

// Each series has `points` as [x, y, name], a `colour`, and perhaps a `label`, a `line` or a dot's `size`.
export function chart(across, up, series) {
  const keyed = series.filter((it) => it.label);
  const [left, right, top, foot] = [56, 545, keyed.length ? 30 : 12, 330];
  const points = series.flatMap((it) => it.points);
  const x = scale(
    points.map((point) => point[0]),
    left,
    right,
  );
  const y = scale(
    points.map((point) => point[1]),
    foot,
    top,
  );
  const svg = shape("svg", {
    class: "chart",
    viewBox: "0 0 560 374",
    role: "img",
    "aria-label": `${up} against ${across}`,
  });
  const rule = (d, tick) => shape("path", { d, stroke: tick === 0 ? GREY : "#e8edf3" });
  const write = (text, atX, atY, anchor, more = {}) =>
    svg.append(shape("text", { x: atX, y: atY, "text-anchor": anchor, ...more }, text));
  for (const tick of x.ticks) {
    svg.append(rule(`M${x.at(tick)} ${top}V${foot}`, tick));
    write(String(tick).replace("-", "−"), x.at(tick), foot + 16, "middle");
  }
  for (const tick of y.ticks) {
    svg.append(rule(`M${left} ${y.at(tick)}H${right}`, tick));
    write(String(tick).replace("-", "−"), left - 6, y.at(tick) + 4, "end");
  }
  write(across, (left + right) / 2, foot + 36, "middle");
  write(up, -(top + foot) / 2, 13, "middle", { transform: "rotate(-90)" });
  for (const [turn, { points, colour, line, size = 5 }] of series.entries()) {
    const places = points.map((point) => `${x.at(point[0]).toFixed(1)} ${y.at(point[1]).toFixed(1)}`);
    const d = line ? `M${places.join("L")}` : places.map((place) => `M${place}h0`).join("");
    const style = line
      ? { "stroke-width": 2, "stroke-dasharray": ["none", "7 4", "2 4", "9 4 2 4"][turn % 4] }
      : { "stroke-width": size, opacity: 0.75 };
    if (places.length)
      svg.append(shape("path", { d, fill: "none", stroke: colour, "stroke-linecap": "round", ...style }));
  }
  let next = left;
  for (const { label, colour } of keyed) {
    svg.append(shape("circle", { cx: next + 5, cy: 11, r: 5, fill: colour }));
    write(label, next + 14, 15, "start");
    next += 30 + 6.2 * label.length;
  }
  const taken = [];
  for (const [valueX, valueY, name] of points.filter((point) => point[2])) {
    const [width, atY] = [7 * name.length, y.at(valueY)];
    const start = x.at(valueX) + (x.at(valueX) + width > right ? -width - 5 : 5);
    if (taken.some((box) => Math.abs(box.atY - atY) < 11 && start < box.start + box.width && box.start < start + width))
      continue;
    taken.push({ start, width, atY });
    write(name, start, atY + 4, "start", { class: "halo" });
  }
  return svg;
}

// One bar for each [name, value], which may be negative.
export function bars(rows) {
  const x = scale(
    rows.map((row) => row[1]),
    190,
    500,
  );
  const bar = ([name, value], at) => {
    const [from, to] = [x.at(Math.min(value, 0)), x.at(Math.max(value, 0))];
    return [
      shape("text", { x: 182, y: 22 * at + 15, "text-anchor": "end" }, name.slice(0, 28)),
      shape("rect", {
        x: from,
        y: 22 * at + 3,
        width: Math.max(to - from, 1),
        height: 16,
        fill: COLOURS[value < 0 ? 1 : 0],
      }),
      shape("text", { x: to + 5, y: 22 * at + 15 }, format(value)),
    ];
  };
  return shape("svg", { class: "chart", viewBox: `0 0 560 ${22 * rows.length + 4}` }, rows.flatMap(bar));
}

export const panel = (title, caption, ...content) =>
  element("div", {}, element("h2", {}, title), aside(caption), ...content);
