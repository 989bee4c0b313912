// Each ranker beside the baselines.
import { bars, byId, COLOURS, chart, columnsOf, data, panel, showTable } from "./common.js";

const [performance, overlap] = [columnsOf(data.performance), columnsOf(data.overlap)];
const methods = performance.get("method");

// The mean over the folds at each rank.
function recovery(method, turn) {
  const rows = [...overlap.get("method").keys()].filter((row) => overlap.get("method")[row] === method);
  const mean = (folds) => folds.reduce((sum, row) => sum + overlap.get("share")[row], 0) / folds.length;
  const points = [...Map.groupBy(rows, (row) => overlap.get("rank")[row])].map(([rank, folds]) => [rank, mean(folds)]);
  return { points: [[0, 0], ...points], colour: COLOURS[turn], label: method, line: true };
}

const precisions = methods.map((method, row) => [method, performance.get("average_precision")[row]]);
byId("charts").append(
  panel(
    "Held-out hits found",
    "The higher a line, the sooner that ranking finds them.",
    chart("Top genes", "Share of the held-out hits", methods.map(recovery)),
  ),
  panel(
    "Average precision",
    "The networks helped if crossfit beats phenotype and degree.",
    bars([...precisions, ["chance", performance.get("chance")[0]]]),
  ),
);
showTable(byId("performance"), performance);
if (data.stability.rows) showTable(byId("stability"), columnsOf(data.stability));
