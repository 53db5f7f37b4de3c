// The replay viewer. A moment is an episode's start, or what one action led to.
const STEP_MS = 250;
const slider = byId("moment");
const replay = () => data.replays[byId("replay").selectedIndex];
const now = () => Number(slider.value);
let sheet = null;
let timer = null;
let shownDiff = null;

function showReplay() {
  const { moments, episodes, film } = replay();
  offer("episode", episodes);
  const kept = new Set(moments.map((moment) => moment.episode));
  for (const option of byId("episode").options) option.disabled = !kept.has(option.index);
  slider.max = moments.length - 1;
  slider.value = Math.max(0, moments.findIndex((moment) => moment.surprise));
  byId("marks").replaceChildren(...moments.flatMap((moment, index) => (
    moment.surprise ? html("span", { style: `left: ${(100 * index) / (slider.max || 1)}%` }) : []
  )));
  byId("next-surprise").disabled = !moments.some((moment) => moment.surprise);
  byId("picture").hidden = !film;
  sheet = new Image();
  if (film) {
    [byId("picture").width, byId("picture").height] = film.size;
    sheet.onload = showMoment;
    sheet.src = film.sheet;
  }
  setPlaying(false);
  showMoment();
}

function showMoment() {
  const { moments, diffs, episodes } = replay();
  const moment = moments[now()];
  byId("episode").selectedIndex = moment.episode;
  byId("position").textContent = `Episode ${episodes[moment.episode]}. Step ${moment.step}.`;
  byId("back").disabled = now() === 0;
  byId("forward").disabled = now() === moments.length - 1;
  showPicture();
  showPrediction(moment);
  byId("surprise-pane").classList.toggle("alarmed", Boolean(moment.surprise));
  byId("surprise").replaceChildren(...(moment.surprise ?? ["None."]).map((text) => html("p", {}, text)));
  showDiff(diffs[moment.diff]);
}

function showPicture() {
  const { moments, film, note } = replay();
  const drawn = moments.slice(0, now() + 1).findLast((moment) => "picture" in moment);
  const isOlder = drawn && drawn !== moments[now()];
  const older = isOlder ? `The picture is of episode ${drawn.episode + 1}, step ${drawn.step}.` : "";
  byId("picture-note").textContent = `${older} ${note}`;
  if (!drawn || !sheet.naturalWidth) return;
  const squares = [];
  for (const change of film.changes.slice(0, drawn.picture + 1)) {
    for (let index = 0; index < change.length; index += 2) squares[change[index]] = change[index + 1];
  }
  const { side } = film;
  const box = (number, width) => {
    const columns = Math.ceil(width / side);
    return [(number % columns) * side, Math.floor(number / columns) * side, side, side];
  };
  const context = byId("picture").getContext("2d");
  squares.forEach((square, place) => {
    context.drawImage(sheet, ...box(square, sheet.naturalWidth), ...box(place, film.size[0]));
  });
}

function showPrediction({ step, action, predicted, observed }) {
  const entry = (name, text) => html("p", {}, html("b", {}, `${name} `), text);
  byId("prediction").replaceChildren(...(step === 0 ? [html("p", {}, "The episode starts.")] : [
    entry("Action", action),
    entry("Predicted", predicted ?? "nothing that the agent states"),
    entry("Observed", observed === predicted ? "the same" : observed),
  ]));
}

function showDiff(text) {
  if (text === shownDiff) return;
  shownDiff = text;
  const classes = { "+": "added", "-": "dropped", "@": "heading" };
  const lines = text.split("\n").map((line) => html("div", { class: classes[line[0]] ?? "" }, line));
  byId("diff").replaceChildren(...lines);
  const pane = byId("diff-pane");
  const change = lines.slice(2).find((line) => line.matches(".added, .dropped"));
  pane.scrollTop = change ? change.offsetTop - 0.8 * pane.clientHeight : 0;
}

function goTo(index) {
  slider.value = index;
  showMoment();
}

function setPlaying(isOn) {
  clearInterval(timer);
  const advance = () => (now() < slider.max ? goTo(now() + 1) : setPlaying(false));
  timer = isOn ? setInterval(advance, STEP_MS) : null;
  byId("play").textContent = isOn ? "Pause" : "Play";
}

byId("replays").hidden = !data.replays.length;
if (data.replays.length) {
  offer("replay", data.replays.map((entry) => entry.title));
  byId("replay").parentElement.hidden = false;
  byId("replay").onchange = showReplay;
  byId("episode").onchange = ({ target }) => {
    goTo(replay().moments.findIndex((moment) => moment.episode === target.selectedIndex));
  };
  slider.oninput = showMoment;
  byId("back").onclick = () => goTo(now() - 1);
  byId("forward").onclick = () => goTo(now() + 1);
  byId("play").onclick = () => setPlaying(!timer);
  byId("next-surprise").onclick = () => {
    const surprises = replay().moments.flatMap((moment, index) => (moment.surprise ? index : []));
    goTo(surprises.find((index) => index > now()) ?? surprises[0]);
  };
  document.onkeydown = ({ key, target }) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (move && !target.matches("select, input")) goTo(now() + move);
  };
  showReplay();
}
