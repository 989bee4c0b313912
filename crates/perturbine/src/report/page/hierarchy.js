// Opening modules, searching, the slider, and the evidence for an arrow.
import {
  aside,
  byId,
  COLOURS,
  chart,
  columnsOf,
  data,
  element,
  format,
  GREY,
  shape,
  showDialog,
  showTable,
} from "./common.js";

const { genes, groups, arrows, modules, measure, responses } = data.scene;
const cards = [...document.querySelectorAll(".module")];
const genesOf = (card) => card.dataset.genes.split(" ").map(Number);
const moduleOf = new Map(modules.flatMap((module, at) => module.genes.map((gene) => [gene, at + 1])));
const tables = [];
let levels;

function nameOf(group, most = 3) {
  const names = groups[group].map((gene) => genes[gene].name);
  return names.slice(0, most).join(", ") + (names.length > most ? ` +${names.length - most}` : "");
}

// A group's mean response, with the genes that oppose it turned round.
function responseOf(group) {
  levels ??= atob(responses.levels);
  return responses.effects.map((_, effect) => {
    const values = groups[group].flatMap((gene) => {
      const level = (levels.charCodeAt(gene * responses.effects.length + effect) << 24) >> 24;
      return level === -128
        ? []
        : ((genes[gene].opposed ? -1 : 1) * level * Math.abs(level) * responses.scales[gene]) / 127 ** 2;
    });
    return values.reduce((sum, value) => sum + value, 0) / values.length;
  });
}

// Each row is [lower, upper, effect].
function scatter(rows, upper, lower) {
  const strongest = (side, among) => among.toSorted((a, b) => Math.abs(b[side]) - Math.abs(a[side])).slice(0, 8);
  const named = new Set([...strongest(0, rows), ...strongest(1, rows)]);
  const points = rows.map((row) => (named.has(row) ? row : row.slice(0, 2)));
  return [
    aside(
      "Each dot is an effect. The lower gene's effects should lie along a line, and the upper gene's own on the vertical axis.",
    ),
    chart(`${nameOf(lower)}: ${responses.unit}`, `${nameOf(upper)}: ${responses.unit}`, [
      { points, colour: COLOURS[0] },
    ]),
  ];
}

function calls(rows, upper, lower) {
  const kind = (inLower, inUpper) => rows.filter((row) => row[0] > 0.49 === inLower && row[1] > 0.49 === inUpper);
  const kinds = [
    ["In both", kind(true, true)],
    ["In the upper alone", kind(false, true)],
    ["In the lower alone", kind(true, false)],
  ];
  const shown = kinds.flatMap((it) => it[1]);
  const width = Math.min(420 / shown.length, 14);
  const strip = (group, side, y) => [
    shape("text", { x: 130, y: y + 17, "text-anchor": "end" }, nameOf(group, 1)),
    ...shown.map((row, at) =>
      shape(
        "rect",
        { x: 138 + at * width, y, width, height: 24, fill: COLOURS[0], opacity: row[side] },
        shape("title", {}, row[2]),
      ),
    ),
    shape("rect", { x: 138, y, width: width * shown.length, height: 24, fill: "none", stroke: GREY }),
  ];
  const list = ([title, found]) =>
    element(
      "p",
      {},
      element("b", {}, `${title}: ${found.length} `),
      element(
        "span",
        { class: "effects" },
        found
          .slice(0, 24)
          .map((row) => row[2])
          .join(", ") + (found.length > 24 ? " …" : ""),
      ),
    );
  return [
    aside(
      `Each column is an effect, shaded by the ${responses.unit}. Those in the lower alone speak against the arrow, unless they were missed.`,
    ),
    shape(
      "svg",
      { class: "chart", viewBox: "0 0 560 60", "shape-rendering": "crispEdges" },
      strip(upper, 1, 2),
      strip(lower, 0, 32),
    ),
    ...kinds.map(list),
  ];
}

function showEvidence(upper, lower, confidence) {
  const [above, below] = [responseOf(upper), responseOf(lower)];
  const rows = responses.effects
    .map((name, at) => [below[at], above[at], name])
    .filter((row) => !Number.isNaN(row[0] + row[1]));
  const facts = [
    confidence && `Its ${measure} is ${format(Number(confidence))}.`,
    groups[upper].length + groups[lower].length > 2 && "A group is shown by its mean.",
    responses.effects.length < responses.measured &&
      `The page has the ${responses.effects.length} strongest of ${responses.measured} effects.`,
  ];
  const title = `${nameOf(upper, 6)} above ${nameOf(lower, 6)}`;
  showDialog(
    byId("evidence"),
    title,
    element("p", {}, facts.filter(Boolean).join(" ")),
    ...(responses.signed ? scatter : calls)(rows, upper, lower),
  );
}

// Every arrow that touches the card's genes, since its figure has only those between them.
function links(card) {
  const own = new Set(genesOf(card).map((gene) => genes[gene].group));
  const end = (group) => {
    const module = moduleOf.get(groups[group][0]);
    return nameOf(group) + (own.has(group) || !module ? "" : ` (module ${module})`);
  };
  const link = ({ upper, lower, confidence, represses }) => {
    const marks = {
      "data-upper": upper,
      "data-lower": lower,
      ...(confidence !== null && { "data-confidence": confidence }),
    };
    return element("button", marks, `${end(upper)} ${represses ? "⊣" : "→"} ${end(lower)}`);
  };
  const section = (title, ends) => {
    const found = arrows.filter((arrow) => own.has(arrow.upper) + own.has(arrow.lower) === ends);
    return found.length ? [element("h3", {}, title), element("div", { class: "links" }, found.map(link))] : [];
  };
  return [...section("Arrows within", 2), ...section("Arrows to and from other genes", 1)];
}

function unfold(details) {
  const template = details.querySelector(":scope > template");
  if (!details.open || !template) return;
  template.replaceWith(template.content);
  for (const path of details.querySelectorAll(".arrows path:first-child")) {
    path.after(shape("path", { d: path.getAttribute("d"), class: "reach" }));
  }
  if (details.dataset.genes) details.append(...links(details));
  update();
}

function update() {
  const least = Number(byId("confidence")?.value ?? 0);
  for (const arrow of document.querySelectorAll("[data-confidence]"))
    arrow.toggleAttribute("hidden", arrow.dataset.confidence < least);

  const wanted = byId("search").value.trim().toLowerCase();
  const matches = (name) => wanted !== "" && name.toLowerCase().includes(wanted);
  const found = new Set([...genes.keys()].filter((gene) => matches(genes[gene].name)));
  for (const card of cards) card.hidden = wanted !== "" && !genesOf(card).some((gene) => found.has(gene));
  for (const box of document.querySelectorAll("[data-group]")) {
    box.classList.toggle(
      "found",
      groups[box.dataset.group].some((gene) => found.has(gene)),
    );
  }
  for (const name of document.querySelectorAll("#silent li")) name.classList.toggle("found", matches(name.textContent));
  for (const search of tables) search(wanted);

  const place = (gene) =>
    moduleOf.has(gene) ? `module ${moduleOf.get(gene)}` : genes[gene].placed ? "no module" : "no response";
  const places =
    [...found]
      .slice(0, 3)
      .map((gene) => `${genes[gene].name}: ${place(gene)}`)
      .join("; ") + (found.size > 3 ? ` and ${found.size - 3} more` : "");
  const kept = `${least.toFixed(2)} keeps ${arrows.filter((arrow) => arrow.confidence >= least).length} of ${arrows.length} arrows.`;
  byId("status").value = [byId("confidence") && kept, wanted && (places || "No gene matches.")]
    .filter(Boolean)
    .join(" ");
}

function calibration(columns) {
  const points = (name) =>
    columns
      .get("p_value")
      .map((p, row) => [-Math.log10(p), -Math.log10(columns.get(name)[row])])
      .filter((point) => Number.isFinite(point[1]));
  const series = [
    { points: points("p_value"), colour: GREY, label: "Expected with no effect", line: true },
    { points: points("shams"), colour: COLOURS[0], label: "Shams of control cells", size: 9 },
    { points: points("perturbations"), colour: COLOURS[1], label: "Perturbations", size: 6 },
  ];
  return [
    element("b", {}, "The controls' calibration"),
    aside("Shams should lie on the line. Below it, there are more small p-values than by chance."),
    chart("−log₁₀ p-value", "−log₁₀ share of tests that reach it", series),
  ];
}

for (const name of ["perturbations", "guides"].filter((it) => data.tables[it])) {
  tables.push(showTable(byId(name), columnsOf(data.tables[name]), { key: "perturbation" }));
}
if (data.tables.calibration) byId("calibration").append(...calibration(columnsOf(data.tables.calibration)));
for (const details of document.querySelectorAll("details")) {
  details.addEventListener("toggle", () => unfold(details));
  unfold(details);
}
document.querySelector(".controls").addEventListener("input", update);
document.addEventListener("click", (event) => {
  const arrow = event.target.closest("[data-upper]")?.dataset;
  if (arrow) showEvidence(Number(arrow.upper), Number(arrow.lower), arrow.confidence);
});
update();
