// Ties the slider, the curves, the states and the suspects to the picture of the objects.
{
  const byId = (id) => document.getElementById(id);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const data = JSON.parse(byId("view-data").textContent);
  const [canvas, slider, play] = ["objects", "slider", "play"].map(byId);
  const view = new View(canvas, data);
  const everyObject = [...data.ids.keys()];
  const names = new Map(data.codes.map((code, i) => [code, (code < 0 ? "" : "cluster ") + data.names[i]]));
  const SUSPECTS_MARKED = 10;
  const state = { alone: null, pointed: null, timer: null };

  const frames = new Map();
  let latest = new Int32Array(data.ids.length).fill(PENDING);
  for (const [iteration, objects, codes] of data.frames) {
    latest = latest.slice();
    objects.forEach((object, i) => (latest[object] = codes[i]));
    frames.set(iteration, latest);
  }

  const stop = () => data.stops[slider.value];
  const codesNow = () => frames.get(stop().iteration);
  const codesBefore = () => frames.get(stop().iteration - 1) ?? codesNow();
  const inView = (object, codes) => state.alone === null || codes[object] === state.alone;

  function marked() {
    const [now, before] = [codesNow(), codesBefore()];
    const objects = {
      // Objects that end as noise count in no iteration's moves.
      moved: everyObject.filter((object) => now[object] !== before[object] && latest[object] !== NOISE),
      suspect: everyObject.slice(0, Math.min(data.suspects, SUSPECTS_MARKED)),
      named: data.named,
    };
    const shown = (object) => inView(object, now) || inView(object, before);
    return Object.fromEntries(all("#marks :checked").map(({ name }) => [name, objects[name].filter(shown)]));
  }

  function describe(object) {
    if (object === null) return "Point at an object, or focus the picture and use the arrow keys.";
    const [now, before] = [codesNow()[object], codesBefore()[object]];
    const facts = [now === before ? names.get(now) : `moved from ${names.get(before)} to ${names.get(now)}`];
    if (object < data.suspects) facts.push(`suspect ${object + 1}`);
    if (data.named.includes(object)) facts.push("named by Algorithm 3");
    return `${data.ids[object]}: ${facts.join(", ")}`;
  }

  function show() {
    const { iteration, text, violation } = stop();
    const [now, count] = [iteration, data.iterations].map((number) => number.toLocaleString("en"));
    const parts = [element("strong", { textContent: `Iteration ${now} of ${count}` }), `: ${text}`];
    if (violation) parts.push(", ", element("strong", { textContent: "a violation", className: "bad" }));
    byId("moment").replaceChildren(...parts);
    slider.setAttribute("aria-valuetext", byId("moment").textContent);
    const at = `${(100 * (iteration - 0.5)) / data.iterations}%`;
    for (const cursor of all(".cursor")) for (const end of ["x1", "x2"]) cursor.setAttribute(end, at);
    const nodes = all("button.state");
    const current = nodes.findLast((node) => node.dataset.iteration <= iteration);
    for (const node of nodes) node.setAttribute("aria-current", node === current);
    byId("pointed").textContent = describe(state.pointed);
    view.draw(codesNow(), marked(), state.alone, state.pointed);
  }

  function setPlaying(playing) {
    clearInterval(state.timer);
    play.textContent = playing ? "Pause" : "Play";
    const advance = () => {
      slider.stepUp();
      if (slider.value === slider.max) setPlaying(false);
      show();
    };
    state.timer = playing ? setInterval(advance, Math.min(700, 40 + 8000 / data.stops.length)) : null;
  }

  function goTo(iteration) {
    const distances = data.stops.map((stop) => Math.abs(stop.iteration - iteration));
    slider.value = distances.indexOf(Math.min(...distances));
    setPlaying(false);
    show();
  }

  function point(object) {
    if (object === state.pointed) return;
    state.pointed = object;
    show();
  }

  function drawKeys() {
    for (const [i, key] of all("#legend canvas").entries()) {
      drawObject(freshPen(key, 18, 18), data, data.legend[i], 9, 9, 4.5);
    }
    for (const key of all("#marks canvas")) {
      const pen = freshPen(key, 18, 18);
      pen.strokeStyle = themed("ink");
      outline(pen, MARKS[key.previousSibling.name], 9, 9, 6);
      pen.stroke();
    }
  }

  const legend = data.legend.map((code) => {
    const button = element("button", { type: "button", ariaPressed: false });
    button.append(element("canvas"), names.get(code));
    button.addEventListener("click", () => {
      state.alone = state.alone === code ? null : code;
      legend.forEach((other, i) => (other.ariaPressed = data.legend[i] === state.alone));
      show();
    });
    return button;
  });
  byId("legend").append(...legend, data.unlisted ? `and ${data.unlisted.toLocaleString("en")} more` : "");
  for (const box of all("#marks input")) box.after(element("canvas"));

  byId("marks").addEventListener("change", show);
  slider.addEventListener("input", () => goTo(stop().iteration));
  play.addEventListener("click", () => {
    if (slider.value === slider.max) goTo(1);
    setPlaying(state.timer === null);
  });
  for (const plot of all(".plot")) {
    plot.addEventListener("click", ({ clientX }) => {
      const { left, width } = plot.getBoundingClientRect();
      goTo(0.5 + (data.iterations * (clientX - left)) / width);
    });
  }
  for (const button of all("[data-iteration], [data-object]")) {
    button.addEventListener("click", () => {
      const { iteration, object } = button.dataset;
      state.pointed = object ? Number(object) : null;
      goTo(iteration ?? data.iterations);
      byId("explorer").scrollIntoView({ block: "nearest" });
    });
  }
  for (const kind of ["pointermove", "pointerdown"]) {
    canvas.addEventListener(kind, (event) => point(view.objectAt(event.offsetX, event.offsetY)));
  }
  canvas.addEventListener("keydown", (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") point(null);
    if (!step) return;
    event.preventDefault();
    const highlighted = [...new Set(Object.values(marked()).flat())];
    const objects = highlighted.length ? highlighted : everyObject;
    const place = objects.indexOf(state.pointed);
    point(objects.at(place < 0 ? Math.min(step, 0) : (place + step) % objects.length));
  });

  // A canvas does not follow the style sheet by itself.
  const redraw = () => {
    drawKeys();
    show();
  };
  for (const [kind, printing] of [["beforeprint", true], ["afterprint", false]]) {
    addEventListener(kind, () => {
      document.documentElement.classList.toggle("printing", printing);
      redraw();
    });
  }
  for (const query of ["(prefers-color-scheme: dark)", "print"]) matchMedia(query).addEventListener("change", redraw);
  new ResizeObserver(show).observe(canvas);
  redraw();
}
