// The heat map, the curves and the table of all metrics.
const DASHES = ["", "7 4", "2 3", "9 3 2 3"];
const block = () => data.blocks[byId("block").selectedIndex];
const metric = () => block().metrics[byId("metric").selectedIndex];

// Worlds and novelties are indexes. The first choice, all of them, is -1.
const chosen = (id) => byId(id).selectedIndex - 1;
const chosenWorld = () => (block().worlds.length === 1 ? 0 : chosen("world"));
const group = (novelty, agent) => block().groups[[chosenWorld(), novelty, agent]];
const agentsIn = (test) => [...block().agents.keys()].filter(test);
const figureOf = (novelty, agent, name) => group(novelty, agent)?.figures[name];

function showBlock() {
  const { worlds, novelties, metrics } = block();
  offer("world", worlds.length === 1 ? worlds : ["All worlds", ...worlds]);
  // Published figures belong to single worlds, and should be seen at once.
  if (worlds.length > 1) byId("world").selectedIndex ||= block().first_published_world + 1;
  offer("novelty", ["All novelties", ...novelties]);
  offer("metric", metrics.map((entry) => entry.label));
  showChoice();
}

function showChoice() {
  showHeatMap();
  showCurves();
  showOverview();
}

function headOf(corner, agents) {
  const cells = [corner, ...agents.map((agent) => block().agents[agent])];
  return html("thead", {}, html("tr", {}, ...cells.map((text) => html("th", { scope: "col" }, text))));
}

function figureCell(figure) {
  if (!figure) return html("td", {}, "-");
  const [, text, trials] = figure;
  const [value, ...spread] = text.split(" ");
  const title = trials ? `From ${trials} trials` : "Published";
  return html("td", { title }, `${value} `, html("small", {}, spread.join(" ")));
}

function showHeatMap() {
  const { name, share, lower_is_better } = metric();
  const novelties = [-1, ...block().novelties.keys()].slice(block().novelties.length === 1);
  const agents = agentsIn((agent) => novelties.some((novelty) => group(novelty, agent)));
  const values = novelties.flatMap((n) => agents.flatMap((a) => figureOf(n, a, name)?.[0] ?? []));
  const [least, most] = share ? [0, 1] : [Math.min(...values), Math.max(...values)];
  const rows = novelties.filter((n) => agents.some((a) => group(n, a))).map((novelty) => {
    const cells = agents.map((agent) => {
      const figure = figureOf(novelty, agent, name);
      const cell = figureCell(figure);
      if (figure) paint(cell, most > least ? (figure[0] - least) / (most - least) : 0.5);
      return cell;
    });
    const label = html("th", { scope: "row" }, block().novelties[novelty] ?? "All novelties");
    const row = html("tr", { class: novelty === chosen("novelty") ? "chosen" : "" }, label, ...cells);
    row.onclick = () => {
      byId("novelty").selectedIndex = novelty + 1;
      showChoice();
    };
    return row;
  });
  byId("heatmap").replaceChildren(headOf("", agents), html("tbody", {}, ...rows));
  const sense = { true: " Lower is better.", false: " Higher is better." }[lower_is_better] ?? "";
  byId("scale").textContent = `Darker is higher.${sense} ${data.intervals} Click a row for its curves.`;
}

function paint(cell, level) {
  const index = Math.round(Math.min(1, Math.max(0, level)) * (data.shades.length - 1));
  [cell.style.background, cell.style.color] = data.shades[index];
}

function showOverview() {
  const novelty = chosen("novelty");
  const agents = agentsIn((agent) => group(novelty, agent));
  const rows = block().metrics.map(({ name, label }) => {
    const cells = agents.map((agent) => figureCell(figureOf(novelty, agent, name)));
    return html("tr", {}, html("th", { scope: "row" }, label), ...cells);
  });
  byId("overview").replaceChildren(headOf("", agents), html("tbody", {}, ...rows));
}

function pen(agent) {
  const stroke = data.colors[agent % data.colors.length];
  return { stroke, "stroke-width": 2, "stroke-dasharray": DASHES[agent % DASHES.length], fill: "none" };
}

function showCurves() {
  const curvesOf = (agent) => group(chosen("novelty"), agent)?.curves ?? {};
  const agents = agentsIn((agent) => curvesOf(agent).novel);
  const sample = (agent) => svg("svg", {}, svg("path", { d: "M0 5H28", ...pen(agent) }));
  byId("legend").replaceChildren(...agents.map((a) => html("span", {}, sample(a), block().agents[a])));
  const figures = block().series.flatMap(({ name, label, share }) => {
    const lines = agents.map((agent) => ({ agent, points: curvesOf(agent)[name] ?? [] }));
    if (!lines.some((line) => line.points.some(Boolean))) return [];
    const picture = chart(lines, curvesOf(agents[0]).novel, share);
    return html("figure", {}, html("h3", {}, label), filled(picture, { "aria-label": label }, []));
  });
  byId("curves").replaceChildren(...figures);
}

// Returns round numbers that span a range.
function ticksFor(least, most) {
  const rough = (most - least || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 2.5, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.floor(least / step);
  const count = Math.max(1, Math.ceil(most / step - 1e-9) - first);
  return Array.from({ length: count + 1 }, (_, index) => (first + index) * step);
}

// A point is a mean and the ends of its interval, or null.
function chart(lines, novel, share) {
  const [left, right, top, bottom] = [44, 372, 8, 186];
  const all = lines.flatMap((line) => line.points.filter(Boolean).flat());
  const ticks = ticksFor(Math.min(0, ...all), share ? 1 : Math.max(...all));
  const width = (right - left) / novel.length;
  const x = (episode) => left + (episode + 0.5) * width;
  const y = (value) => bottom - ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (bottom - top);
  const format = new Intl.NumberFormat("en", {
    style: share ? "percent" : "decimal", notation: "compact", maximumSignificantDigits: 3,
  }).format;
  const parts = novel.map((point, episode) => svg("rect", {
    class: "novel", x: x(episode) - width / 2, y: top, width, height: bottom - top,
    opacity: point?.[0] ?? 0, "shape-rendering": "crispEdges",
  }));
  for (const tick of ticks) {
    parts.push(svg("path", { class: "grid", d: `M${left} ${y(tick)}H${right}` }));
    parts.push(svg("text", { x: left - 5, y: y(tick) + 4, "text-anchor": "end" }, format(tick)));
  }
  for (let episode = 0; episode < novel.length; episode += Math.ceil(novel.length / 12)) {
    parts.push(svg("text", { x: x(episode), y: bottom + 15, "text-anchor": "middle" }, episode + 1));
  }
  parts.push(svg("text", { x: (left + right) / 2, y: bottom + 30, "text-anchor": "middle" }, "episode"));
  for (const { agent, points } of lines) {
    const at = (part) => points.flatMap((p, episode) => (p ? [[x(episode), y(p[part] ?? p[0])]] : []));
    const fill = pen(agent).stroke;
    parts.push(svg("polygon", { points: [...at(1), ...at(2).reverse()].join(" "), fill, opacity: 0.16 }));
    parts.push(svg("polyline", { points: at(0).join(" "), ...pen(agent) }));
    parts.push(...at(0).map(([cx, cy]) => svg("circle", { cx, cy, r: 2.2, fill })));
  }
  return svg("svg", { viewBox: "0 0 380 220", role: "img" }, ...parts);
}

byId("results").hidden = !data.blocks.length;
if (data.blocks.length) {
  offer("block", data.blocks.map((entry) => entry.name || "(no name)"));
  byId("block").onchange = showBlock;
  for (const id of ["world", "metric", "novelty"]) byId(id).onchange = showChoice;
  showBlock();
}
