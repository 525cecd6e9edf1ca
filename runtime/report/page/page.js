// Every text from a test or a host goes in through textContent, and never as markup.
/**
 * @typedef {"id"|"copy"|"message"|"output"|"repeat"|"file"|"line"|"stacks"|"properties"|"files"|"log"|
 *   "outcome"|"flaky"|"change"|"worker"|"start"|"time"|"timeBefore"|"device"} Field
 * @typedef {{label: string, bundle: string, kernel: string, glibc: string, libc: string, cpu: string[], libraries: string[],
 *   started: string, stopped: string, kept: string, length: number, warnings: string[], devices: string[][], count: number} & {[field in Field]?: number[]}} Run
 * @typedef {{run: Run, devices: string[][], results: Map<number, number>|null, copy: number}} Column
 * @typedef {{id: number, kinds: number, failures: number, found: boolean}} Row
 * @typedef {{tests: number[], failsOn: string, passesOn: string, pattern: string,
 *   differences: {fact: string, failing: string, passing: string, separates: boolean}[]}} Comparison
 * @typedef {[run: number, at: number, name: number, unit: number, hardware: number, better: number, change: number,
 *   text: string, valuesAndDeviations: number[]]} Figure
 */
/** @type {(id: string) => HTMLInputElement} */
const part = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
/**
 * @type {{exitCode: number, hasBaseline: boolean, problems: string[], runs: Run[], texts: string[],
 *   comparisons: Comparison[], vanished: string[][], pageFolder: string, toCallersFolder: string,
 *   parts: string[], speedVerdict: string, figures: Figure[]}}
 */
const { exitCode, hasBaseline, problems, runs, texts, comparisons, vanished, pageFolder, toCallersFolder, parts, speedVerdict, figures } =
  JSON.parse(part("data").textContent ?? "");
const comparisonOf = new Map(comparisons.flatMap((comparison) => comparison.tests.map((id) => [id, comparison])));

const outcomes = ["passed", "skipped", "not run", "failed", "crashed", "exited", "timed out", "not started"];
// A result is of one of the first five kinds, and may have changed in one of four ways.
const kinds = ["failed", "not run", "flaky", "passed", "skipped", "newly fails", "fixed", "slower", "newly skipped"];
const signs = ["✕", "?", "↻", "✓", "–"];
const styles = kinds.map((kind) => kind.replace(" ", "_"));
const grid = /** @type {HTMLTableElement} */ (document.getElementById("grid"));

/** @type {(run: Run, field: Field, at: number) => number} */
const get = (run, field, at) => run[field]?.[at] ?? 0;
/** @type {(run: Run, at: number) => number} */
const kindOf = (run, at) => run.flaky?.[at] ? 2 : [3, 4, 1][run.outcome?.[at] ?? 0] ?? 0;
/** @type {(ms: number) => string} */
const seconds = (ms) => `${(ms / 1000).toFixed(ms < 10000 ? 2 : 0)} s`;
/** @type {(values: string[]) => string[]} */
const distinct = (values) => [...new Set(values)].filter(Boolean);
/** @type {(counts: number[]) => string} */
const tally = (counts) =>
  counts.map((count, kind) => count ? `${count.toLocaleString("en")} ${kinds[kind]}` : "").filter(Boolean).join(", ") || "no tests";

/** @type {(parent: Element, tag: string, text?: string, style?: string) => HTMLElement} */
function add(parent, tag, text = "", style = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (style) element.className = style;
  return element;
}

/** @type {(table: Element, cells: string[]) => HTMLElement} */
function addRow(table, cells) {
  const row = add(table, "tr");
  for (const text of cells) add(row, table.tagName === "THEAD" ? "th" : "td", text);
  return row;
}

/** @type {(run: Run) => number[]} */
function countsOf(run) {
  const counts = [0, 0, 0, 0, 0];
  for (let at = 0; at < run.count; at++) counts[kindOf(run, at)]++;
  return counts;
}

// Under --each-gpu, a run has a column for each device.
/** @type {Column[]} */
const allColumns = runs.flatMap((run) =>
  [...new Set(run.copy ?? [0])].map((copy) => ({
    run,
    copy,
    devices: run.devices.filter((device) => !run.copy || device[0] === texts[copy]),
    results: null,
  }))
);
let columns = allColumns;
/** @type {Row[]} */
let rows = [];
let shown = 0;
/** @type {Figure[][]} */
let plots = [];

/** @type {(column: Column, visit: (at: number) => void) => void} */
function forEachResult({ run, copy }, visit) {
  for (let at = 0; at < run.count; at++) if ((run.copy?.[at] ?? 0) === copy) visit(at);
}

/** @type {(column: Column) => string[]} */
const traitsOf = ({ run, devices }) =>
  distinct([...devices.flatMap(([, name, architecture, driver]) => [architecture, name, driver && `driver ${driver}`]),
    run.glibc && `glibc ${run.glibc}`, run.label]);

// Failures come first, and among them the tests that fail only on some kinds of machine.
function select() {
  const where = part("where").value, show = Number(part("show").value);
  const words = part("search").value.toLowerCase().split(" ").filter(Boolean);
  const matches = texts.map((text) => words.every((word) => text.toLowerCase().includes(word)));
  columns = allColumns.filter((column) => !where || traitsOf(column).includes(where));
  /** @type {Row[]} */
  const byId = new Array(texts.length);
  for (const column of columns) {
    const { run } = column;
    forEachResult(column, (at) => {
      const id = run.id?.[at] ?? 0, kind = kindOf(run, at), change = run.change?.[at];
      const row = byId[id] ??= { id, kinds: 0, failures: 0, found: matches[id] };
      row.kinds |= 1 << kind | (change ? 16 << change : 0);
      row.failures += Number(kind === 0);
      row.found ||= matches[run.message?.[at] ?? 0];
    });
  }
  /** @type {(row: Row) => number} */
  const rank = (row) => row.kinds & -row.kinds;
  rows = byId.filter((row) => row.found && row.kinds & show)
    .sort((a, b) => rank(a) - rank(b) || Number(comparisonOf.has(b.id)) - Number(comparisonOf.has(a.id)) || b.failures - a.failures);
  drawHead();
  shown = 0;
  drawRows();
  const places = new Set(columns.map(({ run, copy }) => `${run.label} ${copy}`));
  plots = plotsOf(([place, at, name]) => {
    const run = runs[place], row = byId[get(run, "id", at)];
    return places.has(`${run.label} ${get(run, "copy", at)}`) && (row.found || matches[name]) && (row.kinds & show) > 0;
  });
  part("plots").replaceChildren();
  drawPlots();
}

// A plot has one figure of one test, from every machine. Plots and bars with a slowdown come first.
/** @type {(isWanted: (figure: Figure) => boolean) => Figure[][]} */
function plotsOf(isWanted) {
  /** @type {Map<string, Figure[]>} */
  const byName = new Map();
  for (const figure of figures.filter(isWanted)) {
    const key = `${get(runs[figure[0]], "id", figure[1])} ${figure[2]} ${figure[3]}`;
    if (!byName.get(key)?.push(figure)) byName.set(key, [figure]);
  }
  /** @type {(a: Figure, b: Figure) => number} */
  const worstFirst = (a, b) => Math.max(b[6], 2) - Math.max(a[6], 2);
  return [...byName.values()].map((plot) => plot.sort(worstFirst)).sort((a, b) => worstFirst(a[0], b[0]));
}

/** @type {(parent: Element, plot: Figure[]) => void} */
function drawPlot(parent, plot) {
  const mostBars = 40, bars = plot.slice(0, mostBars).sort((a, b) => a[4] - b[4]), [first] = bars;
  const ends = bars.flatMap(({ 8: [now, spread, before = 0, spreadBefore = 0] }) => [0, now - spread, now + spread, before - spreadBefore, before + spreadBefore]);
  const low = bars.some((bar) => bar[8][0] < 0) ? Math.min(...ends) : 0, scale = 100 / (Math.max(...ends) - low || 1);
  const box = add(parent, "figure");
  add(add(box, "h3", texts[get(runs[first[0]], "id", first[1])]), "small", texts[first[2]] + ["", ", lower is better", ", higher is better"][first[5]]);
  const body = add(box, "div");
  bars.forEach(([place, at, , , hardware, , change, text, [now, spread, before = 0, spreadBefore = 0]], row) => {
    const style = ["", "", "", "flaky", "failed"][change];
    if (hardware !== bars[row - 1]?.[4]) add(body, "small", texts[hardware]);
    add(body, "span", `${runs[place].label} ${texts[get(runs[place], "copy", at)]}`.trim());
    body.append(/** @type {HTMLTemplateElement} */ (document.getElementById("bars")).content.cloneNode(true));
    const svg = /** @type {Element} */ (body.lastChild);
    svg.setAttribute("class", style);
    svg.ariaLabel = text;
    [[0, now], [now - spread, now + spread], [0, before], [before - spreadBefore, before + spreadBefore]].forEach(([from, to], shape) => {
      svg.children[shape].setAttribute("x", `${(Math.min(from, to) - low) * scale}%`);
      svg.children[shape].setAttribute("width", `${Math.abs(to - from) * scale}%`);
    });
    add(body, "span", text.replace(", from", "\nfrom") + ["", ", not in the baseline", "", ", within the noise", ""][change], style);
  });
  if (plot.length > mostBars) add(body, "small", `and ${plot.length - mostBars} more; choose a machine above`);
}

function drawPlots() {
  const drawn = part("plots").children;
  for (const plot of plots.slice(drawn.length, drawn.length + 24)) drawPlot(part("plots"), plot);
  part("plotCount").textContent = `${drawn.length} of ${plots.length.toLocaleString("en")}`;
  part("morePlots").hidden = drawn.length === plots.length;
}

function drawHead() {
  grid.replaceChildren();
  grid.className = columns.length > 12 ? "wide" : "";
  const head = grid.createTHead().insertRow();
  add(head, "th", "Test");
  for (const { run, copy, devices } of columns) {
    const cell = add(head, "th");
    add(cell, "b", run.label, run.stopped ? "failed" : "");
    if (copy) add(cell, "small", texts[copy]);
    add(cell, "small", distinct(devices.map((device) => device[2] || device[1])).join(", ") || (run.stopped && "incomplete"));
  }
  grid.createTBody();
}

function drawRows() {
  const page = rows.slice(shown, shown + Math.min(200, Math.ceil(6000 / (columns.length || 1))));
  const wanted = new Set(page.map((row) => row.id));
  for (const column of columns) {
    const results = column.results ??= new Map();
    forEachResult(column, (at) => wanted.has(get(column.run, "id", at)) && results.set(get(column.run, "id", at), at));
  }
  for (const row of page) {
    const line = grid.tBodies[0].insertRow();
    const name = add(line, "th", texts[row.id]);
    const pattern = comparisonOf.get(row.id)?.pattern;
    if (row.failures && pattern) add(name, "mark", pattern, "failed");
    for (const change of [5, 6, 7, 8]) if (row.kinds >> change & 1) add(name, "mark", kinds[change]);
    for (const { run, results } of columns) {
      const at = results?.get(row.id), kind = at === undefined ? -1 : kindOf(run, at);
      const cell = add(line, "td", signs[kind], styles[kind]);
      cell.tabIndex = -1;
      cell.ariaLabel = kinds[kind] ?? "no result";
    }
  }
  if (!shown && page.length) grid.rows[1].cells[1].tabIndex = 0;
  shown += page.length;
  part("count").textContent = `${shown < rows.length ? `${shown} of ` : ""}${rows.length.toLocaleString("en")} test${rows.length === 1 ? "" : "s"}`;
  part("more").hidden = shown === rows.length;
}

/** @type {(parent: Element, comparison: Comparison) => void} */
function drawComparison(parent, { failsOn, passesOn, differences }) {
  add(parent, "p", `Fails on ${failsOn}. Passes on ${passesOn}.`);
  if (!differences.length) return void add(parent, "p", "The reports show no difference between these machines.");
  const table = add(parent, "table");
  addRow(add(table, "thead"), ["Fact", "Where it fails", "Where it passes", "Sets them apart"]);
  const body = add(table, "tbody");
  for (const { fact, failing, passing, separates } of differences) {
    addRow(body, [fact, failing, passing, separates ? "yes" : "in part"]).className = separates ? "separates" : "";
  }
}

// Every part of the path is escaped, so that no file's name can make the link a script or another host.
/** @type {(path: string) => string} */
function linkTo(path) {
  const fromPage = path.startsWith(`${pageFolder}/`) ? `./${path.slice(pageFolder.length + 1)}` : path.startsWith("/") ? path : `${toCallersFolder}/${path}`;
  return fromPage.split(/\/+/).map(encodeURIComponent).join("/");
}

/** @type {(run: Run, at: number) => void} */
function drawEvidence(run, at) {
  const parent = part("evidence");
  /** @type {(field: Field) => string[]} */
  const list = (field) => texts[get(run, field, at)].split("\x02").filter((item, place, all) => item || place < all.length - 1);
  parent.replaceChildren();
  for (const stacks of list("stacks")) {
    add(parent, "h3", "Stacks");
    add(parent, "pre", stacks.trim()).id = "stacks";
  }
  const properties = list("properties"), paths = [...list("files"), ...list("log")];
  if (properties.length) {
    add(parent, "h3", "Properties");
    const table = add(parent, "table");
    table.id = "properties";
    for (let place = 0; place < properties.length; place += 2) addRow(table, properties.slice(place, place + 2));
  }
  for (const plot of plotsOf((figure) => get(runs[figure[0]], "id", figure[1]) === get(run, "id", at)).slice(0, 100)) drawPlot(parent, plot);
  if (paths.length) add(parent, "h3", "Files");
  for (const path of paths) add(parent, "a", path).setAttribute("href", linkTo(path));
  const comparison = comparisonOf.get(get(run, "id", at));
  if (!comparison) return;
  add(parent, "h3", "What sets the failing machines apart");
  drawComparison(parent, comparison);
}

/** @type {(run: Run, at: number) => void} */
function showDetails(run, at) {
  /** @type {(field: Field) => string} */
  const text = (field) => texts[get(run, field, at)];
  const id = text("id"), change = get(run, "change", at);
  part("title").textContent = id;
  part("facts").textContent = distinct([
    get(run, "flaky", at) ? "flaky: passed on a retry" : outcomes[get(run, "outcome", at)],
    seconds(get(run, "time", at)),
    get(run, "timeBefore", at) ? `was ${seconds(get(run, "timeBefore", at))}` : change ? kinds[4 + change] : "",
    run.label,
    ...run.devices[get(run, "device", at) - 1] ?? [],
    text("file") + (get(run, "line", at) ? `:${get(run, "line", at)}` : ""),
  ]).join(" · ");
  const word = /^[\w+.,/:@%-]+$/.test(id) ? id : `'${id.replaceAll("'", "'\\''")}'`;
  part("repeat").textContent = text("repeat").replace("\x01", () => word);
  // A framework's message repeats the end of what it printed.
  part("log").textContent = (text("output").includes(text("message").split("\n").at(-1) ?? "") ? text("output") : `${text("output").trimEnd()}\n${text("message")}`).trim();
  drawEvidence(run, at);
  /** @type {HTMLDialogElement} */ (document.getElementById("details")).showModal();
}

/** @type {(event: Event, key: string) => void} */
function useGrid(event, key) {
  const cell = /** @type {HTMLElement} */ (event.target).closest("td");
  if (!cell) return;
  const y = /** @type {HTMLTableRowElement} */ (cell.parentElement).rowIndex, x = cell.cellIndex;
  /** @type {Record<string, number[]>} */
  const moves = { Enter: [x, y], " ": [x, y], ArrowLeft: [x - 1, y], ArrowRight: [x + 1, y], ArrowUp: [x, y - 1],
    ArrowDown: [x, y + 1], Home: [1, y], End: [columns.length, y] };
  const [toX, toY] = moves[key] ?? [];
  if (!toX || !toY) return;
  event.preventDefault();
  if (toY > shown) drawRows();
  const next = grid.rows[toY]?.cells[toX];
  if (!next) return;
  grid.querySelector("[tabindex='0']")?.setAttribute("tabindex", "-1");
  next.tabIndex = 0;
  next.focus();
  const { run, results } = columns[x - 1], at = results?.get(rows[y - 1].id);
  if ((key === "Enter" || key === " ") && at !== undefined) showDetails(run, at);
}

function drawTimeline() {
  const run = runs[Number(part("timed").value)];
  const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById("timeline")), pen = canvas.getContext("2d");
  if (!run || !pen) return;
  const workers = (run.worker ?? []).reduce((a, b) => Math.max(a, b), 1), lane = Math.min(22, 600 / workers);
  const width = canvas.clientWidth, height = workers * lane + 22, left = 70, scale = (width - left) / (run.length || 1);
  const colours = getComputedStyle(canvas);
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  canvas.ariaLabel = `${workers} workers ran for ${seconds(run.length)}`;
  pen.scale(devicePixelRatio, devicePixelRatio);
  /** @type {(at: number) => number[]} */
  const box = (at) => [left + get(run, "start", at) * scale, (get(run, "worker", at) - 1) * lane, Math.max(2, get(run, "time", at) * scale - 1)];
  for (let kind = 4; kind >= 0; kind--) {
    pen.fillStyle = colours.getPropertyValue(`--${styles[kind]}`);
    for (let at = 0; at < run.count; at++) {
      if (kindOf(run, at) !== kind) continue;
      const [x, y, length] = box(at);
      pen.fillRect(x, y, length, lane * 0.8);
    }
  }
  pen.font = "12px system-ui, sans-serif";
  pen.fillStyle = colours.getPropertyValue("--dim");
  for (let worker = 1; lane > 12 && worker <= workers; worker++) pen.fillText(`worker ${worker}`, 0, worker * lane - 9);
  for (let tick = 0; tick <= 4; tick++) {
    pen.textAlign = tick === 4 ? "right" : "left";
    pen.fillText(seconds(run.length * tick / 4), left + (width - left) * tick / 4, height - 6);
  }
  canvas.onmousemove = canvas.onclick = (/** @type {MouseEvent} */ { offsetX, offsetY, type }) => {
    const at = (run.id ?? []).findIndex((_, at) => {
      const [x, y, length] = box(at);
      return offsetX >= x && offsetX <= x + length && offsetY >= y && offsetY < y + lane;
    });
    canvas.title = texts[get(run, "id", at)];
    if (at >= 0 && type === "click") showDetails(run, at);
  };
}

function drawSummary() {
  const total = [0, 0, 0, 0, 0];
  const table = /** @type {HTMLTableElement} */ (document.getElementById("machines"));
  const head = table.createTHead().insertRow(), body = table.createTBody();
  for (const title of ["Machine", "Result", "GPUs", "Driver", "libc that ran", "Host's glibc", "Host's libraries", "CPU", "Kernel", "Time"]) add(head, "th", title);
  runs.forEach((run, place) => {
    const counts = countsOf(run), line = body.insertRow();
    counts.forEach((count, kind) => total[kind] += count);
    const names = run.devices.map(([, name, architecture]) => architecture ? `${name} (${architecture})` : name);
    add(line, "th", run.label);
    const result = add(line, "td", distinct([run.stopped, run.count || !run.stopped ? tally(counts) : ""]).join("; "), run.stopped || counts[0] ? "failed" : "");
    for (const warning of run.warnings) add(result, "div", warning, "flaky");
    if (run.kept) add(result, "div", run.kept, "skipped");
    add(line, "td", distinct(names).map((name) => `${names.filter((other) => other === name).length} × ${name}`).join(", "));
    for (const text of [distinct(run.devices.map((device) => device[3])).join(", "), run.libc, run.glibc,
      run.libraries.join(", "), distinct(run.cpu).join(", "), run.kernel, run.count ? seconds(run.length) : ""]) add(line, "td", text);
    part("timed").append(new Option(run.label, String(place)));
  });
  const verdict = exitCode === 0 ? "Passed" : exitCode === 5 ? "Nothing ran" : total[0] ? "Failed" : speedVerdict || "Incomplete";
  document.title = part("verdict").textContent = `${verdict}: ${tally(total)}`;
  part("verdict").className = exitCode ? "failed" : "passed";
  part("about").textContent = distinct([...runs.map((run) => run.bundle.trim()), runs.length > 1 ? `${runs.length} runs` : "",
    runs.map((run) => run.started).filter(Boolean).sort()[0]?.replace("T", " ").replace("Z", " UTC")]).join(" · ");
  for (const sentence of parts) add(part("parts"), "p", sentence);
  for (const problem of problems) add(part("problems"), "li", problem);
}

// Every comparison is also in the details of its tests, so the page lists only the largest.
function drawFindings() {
  const mostComparisons = 20, mostVanished = 10000;
  part("why").hidden = !comparisons.length;
  for (const comparison of comparisons.slice(0, mostComparisons)) {
    const { tests } = comparison;
    add(part("why"), "h3", tests.slice(0, 3).map((id) => texts[id]).join(", ") + (tests.length > 3 ? ` and ${tests.length - 3} more` : ""));
    drawComparison(part("why"), comparison);
  }
  if (comparisons.length > mostComparisons) add(part("why"), "p", "Open any other failed result to see its comparison.");
  part("gone").hidden = !vanished.length;
  if (vanished.length) add(part("problems"), "li", `${vanished.length.toLocaleString("en")} of the baseline's tests vanished`);
  for (const [id, hosts] of vanished.slice(0, mostVanished)) addRow(part("vanished"), [id, `was on ${hosts}`]);
  if (vanished.length > mostVanished) add(part("gone"), "p", "The JSON report names the rest.");
}

drawSummary();
drawFindings();
part("show").append(new Option("All outcomes", "255"), ...kinds.slice(0, hasBaseline ? 9 : 5).map((kind, bit) => new Option(kind, String(1 << bit))));
part("where").append(...distinct(allColumns.flatMap(traitsOf)).sort().map((trait) => new Option(trait)));
signs.forEach((sign, kind) => add(part("key"), "span", `${sign} ${kinds[kind]}`, styles[kind]));
part("filters").oninput = select;
part("filters").onsubmit = (event) => event.preventDefault();
part("more").onclick = drawRows;
part("morePlots").onclick = drawPlots;
part("speed").hidden = !figures.length;
part("thin").hidden = !hasBaseline;
part("copy").onclick = () => {
  getSelection()?.selectAllChildren(part("repeat"));
  navigator.clipboard?.writeText(part("repeat").textContent ?? "");
};
grid.addEventListener("click", (event) => useGrid(event, "Enter"));
grid.addEventListener("keydown", (event) => useGrid(event, event.key));
document.onkeydown = (event) => {
  if (event.key !== "/" || event.target === part("search")) return;
  event.preventDefault();
  part("search").focus();
};
part("timed").onchange = globalThis.onresize = matchMedia("(prefers-color-scheme: dark)").onchange = drawTimeline;
select();
drawTimeline();
