// Drives the reports in headless Chromium: PERTURBINE=target/debug/perturbine node --test tests/pages/pages.test.js
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const HOSTILE = "</script><img/src=x/onerror=alert(1)>";
const folder = mkdtempSync(join(tmpdir(), "perturbine-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

const run = (words, ...more) =>
  execFileSync(resolve(process.env.PERTURBINE), [...words.split(" "), ...more, "--quiet"], { cwd: folder });
const read = (file) => readFileSync(join(folder, file), "utf8");
const rename = (file, name) => writeFileSync(join(folder, file), read(file).replaceAll(name, HOSTILE));

// Fails if the page raises an error, asks for anything but itself, or makes an element of a name.
async function visit(out, drive) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, offline: true });
  const [url, faults] = [pathToFileURL(join(folder, out, "report.html")).href, []];
  page.setDefaultTimeout(10_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  await page.goto(url);
  await drive(page);
  assert.deepEqual(faults, []);
  assert.equal(await page.locator("img").count(), 0);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  assert.match(await page.textContent("#inputs pre"), /^perturbine /);
  await page.close();
}

test("a hierarchy's arrows show their evidence, and the slider and the search hide what they should", async () => {
  run("simulate hierarchy --data z-scores --genes 10 --effects 600 --replicates 1 --density 0.2 --out signed");
  rename("signed/effects.tsv", "S01");
  run("nem --effects signed/effects.tsv --data z-scores --out fit");
  const [header, ...rows] = read("fit/hierarchy.tsv")
    .trim()
    .split("\n")
    .map((line) => line.split("\t"));
  await visit("fit", async (page) => {
    const arrows = page.locator("#hierarchy .arrows > g");
    assert.equal(await arrows.count(), rows.length);
    await arrows.last().locator("path").last().click();
    assert.ok(await page.isVisible("#evidence .chart"));
    assert.ok((await page.textContent("#evidence h2")).startsWith(rows.at(-1)[0].split("+")[0]));
    await page.keyboard.press("Escape");

    await page.fill("#confidence", "1");
    const sure = rows.filter((row) => row[header.indexOf("probability")] === "1");
    assert.equal(await page.locator("#hierarchy .arrows > g:not([hidden])").count(), sure.length);

    await page.fill("#search", "<IMG");
    assert.equal(await page.locator(".module:visible").count(), 1);
    await page.click(".module:visible summary");
    assert.ok((await page.textContent(".module[open] .found")).includes(HOSTILE));
  });
});

test("a fit of counts has the perturbations' quality and the controls' calibration", async () => {
  run("simulate cells --out cells");
  run("nem --counts cells --samples cells/cells.tsv --control control --batch-column batch --out fit");
  await visit("fit", async (page) => {
    assert.equal(await page.locator("#perturbations tbody tr").count(), 8);
    assert.ok(await page.isVisible("#calibration .chart"));
    assert.match(await page.textContent("#findings"), /can be trusted/);
  });
});

test("a ranking sorts, searches and explains, and its evaluation gives a verdict", async () => {
  run("simulate screen --effect-size 3 --labelled 0.3 --out screen");
  const gene = read("screen/labels.tsv").split("\n")[1].split("\t")[0];
  for (const file of ["informative1", "labels", "phenotypes"]) rename(`screen/${file}.tsv`, gene);
  const inputs = "--network screen/informative1.tsv --labels screen/labels.tsv --phenotypes screen/phenotypes.tsv";
  run(`prioritise ${inputs} --out ranking`);
  await visit("ranking", async (page) => {
    const first = (column) => page.textContent(`#genes tbody tr td:nth-child(${column})`);
    assert.equal(await first(2), read("ranking/hits.tsv").split("\n")[1].split("\t")[1]);
    await page.click("#genes th button");
    assert.equal(await first(1), "1000");
    await page.fill("#search", "onerror");
    await page.click("#genes tbody tr");
    assert.equal(await page.textContent("dialog h2"), HOSTILE);
    await page.keyboard.press("Escape");
    await page.click("#lists [value=ranking]");
    assert.match(await page.textContent("#genes"), /No row matches/);
    assert.equal(await page.locator("#charts .chart").count(), 3);
  });
  for (const options of ["--phenotypes screen/phenotypes.tsv", "--labels screen/labels.tsv --method em"]) {
    run(`prioritise --network screen/informative1.tsv ${options} --out ranking`);
    await visit("ranking", (page) => page.click("#genes tbody tr"));
  }
  run(`evaluate ${inputs} --out check`);
  await visit("check", async (page) => {
    assert.match(await page.textContent("#findings"), /networks/);
    assert.equal(await page.locator("#performance tbody tr").count(), 4);
  });
});

test("the page of 585 knock-downs is small, and shows calls side by side", async () => {
  run("nem --out fit --effects", resolve(import.meta.dirname, "../../../shared/data/nem/replogle2022/k562_up.tsv.gz"));
  assert.ok(statSync(join(folder, "fit/report.html")).size < 5e6);
  await visit("fit", async (page) => {
    await page.click(".module summary");
    await page.click(".module[open] .links button");
    assert.match(await page.textContent("#evidence"), /In both: [1-9]/);
  });
});
