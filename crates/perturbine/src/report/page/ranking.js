// The lists of a ranking, and their charts.
import {
  aside,
  bars,
  byId,
  COLOURS,
  chart,
  columnsOf,
  data,
  element,
  GREY,
  panel,
  showDialog,
  showTable,
} from "./common.js";

const LISTS = {
  hits: ["Hit list", "Whose own phenotype is real? Neighbours are likely hits."],
  ranking: ["Like the known hits", "Which unlabelled genes resemble the known hits? Neighbours are known hits."],
  known: ["Known genes", "Each is scored without its own label. A hit with a low score is a doubtful label."],
};
const lists = Object.keys(LISTS).filter((name) => data[name]?.rows);
const tables = Object.fromEntries(lists.map((name) => [name, columnsOf(data[name])]));
const prefixed = (columns, prefix) =>
  [...columns].filter(([name]) => name.startsWith(prefix)).map(([name, values]) => [name.slice(prefix.length), values]);
const dialog = document.body.appendChild(element("dialog", { closedby: "any", "aria-label": "Evidence" }));
let search = () => {};

function networkEvidence(columns) {
  const parts = prefixed(columns, "part_").filter(([name]) => name !== "phenotypes" && name !== "degree");
  return parts[0]?.[1].map((_, row) => Math.round(100 * parts.reduce((sum, part) => sum + part[1][row], 0)) / 100);
}

function neighbours(columns, row) {
  const networks = columns.get("neighbour_networks")[row].split(",");
  return columns
    .get("neighbours")
    [row].split(",")
    .filter(Boolean)
    .map((gene, at) => `${gene} (${networks[at]})`)
    .join(", ");
}

function showGene(columns, row) {
  const values = (prefix) =>
    prefixed(columns, prefix)
      .map(([name, all]) => [name, all[row]])
      .filter((it) => it[1] !== null);
  const section = (title, rows) => (rows.length ? [element("h3", {}, title), bars(rows)] : []);
  const linked = columns.has("neighbours") && neighbours(columns, row);
  showDialog(
    dialog,
    columns.get("gene")[row],
    aside(linked ? `Neighbours: ${linked}` : ""),
    ...section("Phenotypes", values("phenotype_")),
    ...section(
      "What each source adds to its log odds",
      values("part_")
        .filter((it) => it[1] !== 0)
        .sort((a, b) => b[1] - a[1]),
    ),
  );
}

function showList(name) {
  const columns = tables[name];
  const evidence = networkEvidence(columns);
  const leading = ["rank", "gene", "label", "score", "probability", "hit_probability", "false_discovery_rate"];
  const shown = new Map(
    leading
      .filter((it) => columns.has(it) && (name === "hits" || it !== "false_discovery_rate"))
      .map((it) => [it, columns.get(it)]),
  );
  for (const [title, values] of prefixed(columns, "phenotype_").slice(0, 3)) shown.set(`${title} `, values);
  if (evidence) {
    shown.set("from phenotypes", columns.get("part_phenotypes")).set("from networks", evidence);
    shown.set(
      "neighbours",
      columns.get("neighbours").map((it) => it.replaceAll(",", ", ")),
    );
  }
  search = showTable(byId("genes"), shown, { key: "gene", open: (row) => showGene(columns, row) });
  search(byId("search").value);
  const count = columns.get("gene").length;
  const cut = count < data[name].rows ? ` The page has the first ${count}; ${name}.tsv has all.` : "";
  byId("purpose").textContent = `${LISTS[name][1]} Click a gene for its evidence.${cut}`;
  for (const button of byId("lists").children) button.ariaPressed = button.value === name;
}

function scatter(columns) {
  const [evidence, phenotypes, genes] = [
    networkEvidence(columns),
    prefixed(columns, "phenotype_"),
    columns.get("gene"),
  ];
  const place = element("div");
  const draw = (at) => {
    const [title, values] = phenotypes[at];
    const points = (isHit) =>
      [...genes.keys()]
        .filter((row) => values[row] !== null && columns.get("hit_probability")[row] > 0.5 === isHit)
        .map((row) => [values[row], evidence[row], isHit && row < 20 && genes[row]]);
    const series = [
      { points: points(false), colour: GREY, size: 3, label: "Other genes" },
      { points: points(true), colour: COLOURS[1], label: "Likely hits" },
    ];
    place.replaceChildren(chart(title, "Log odds from the networks", series));
  };
  draw(0);
  const options = phenotypes.map(([title]) => element("option", {}, title));
  const choice = element("select", { "aria-label": "Phenotype", change: () => draw(choice.selectedIndex) }, options);
  return panel(
    "Phenotype against network evidence",
    ["Neighbours of hits need less of a phenotype. ", options.length > 1 ? choice : ""],
    place,
  );
}

function outlook() {
  const expected = tables.hits.get("expected_hits");
  const depth = Math.min(Math.max(50, 2 * tables.hits.get("hit_probability").filter((it) => it > 0.5).length), 2000);
  const line = (name, turn) => ({
    points: [
      [0, 0],
      ...tables[name]
        .get("expected_hits")
        .slice(0, depth)
        .map((hits, row) => [row + 1, hits]),
    ],
    colour: COLOURS[1 - turn],
    label: LISTS[name][0],
    line: true,
  });
  const series = lists.filter((name) => name !== "known").map(line);
  const caption = `About ${Math.round(expected.at(-1))} in the whole screen, most of them too weak to name.`;
  return panel(
    "Expected hits down the list",
    expected.at(-1) > 2 * depth ? caption : "How many of the top genes should hold.",
    chart("Top genes", "With a real phenotype", series),
  );
}

if (lists.length) {
  const button = (name) => element("button", { value: name, click: () => showList(name) }, LISTS[name][0]);
  byId("lists").append(...lists.map(button));
  byId("search").addEventListener("input", (event) => search(event.target.value));
  showList(lists[0]);
  if (tables.hits) byId("charts").append(scatter(tables.hits), outlook());
  const weights = columnsOf(data.weights);
  const rows = weights
    .get("network")
    .map((name, row) => [name, weights.get("weight")[row]])
    .sort((a, b) => b[1] - a[1]);
  const caption =
    tables.known || !tables.ranking
      ? "What each alone adds to the log-likelihood of held-out genes. Below 3 is no evidence."
      : "Their weights in em.";
  byId("charts").append(panel("The networks", caption, bars(rows)));
}

if (data.sets) {
  const [sets, all] = [columnsOf(data.sets), columnsOf(data.set_rankings)];
  const open = (row) => {
    const isOwn = (_, at) => all.get("set")[at] === sets.get("set")[row];
    showTable(byId("set-genes"), new Map([...all].map(([name, values]) => [name, values.filter(isOwn)])));
  };
  showTable(byId("sets"), sets, { open });
  open(0);
}
