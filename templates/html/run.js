// The run, iteration by iteration, on the plane that is chosen for the final clusters.
if (byId("run")) {
  const [canvas, slider, play] = ["moves", "slider", "play"].map(byId);
  const { stops, iterations } = data.run;
  const view = new View(canvas);
  let timer = null;

  const frames = new Map();
  let latest = new Int32Array(data.drawn.length).fill(PENDING);
  for (const [iteration, changed, codes] of data.run.frames) {
    latest = latest.slice();
    changed.forEach((slot, i) => (latest[slot] = codes[i]));
    frames.set(iteration, latest);
  }

  function show() {
    const { iteration, title, text, violation } = stops[slider.value];
    const parts = [element("b", {}, title), `: ${text}`];
    if (violation) parts.push(", ", element("b", { className: "bad" }, "worse than before"));
    byId("moment").replaceChildren(...parts);
    slider.setAttribute("aria-valuetext", byId("moment").textContent);
    const at = `${(100 * (iteration - 0.5)) / iterations}%`;
    for (const cursor of all(".cursor")) for (const end of ["x1", "x2"]) cursor.setAttribute(end, at);

    const now = frames.get(iteration);
    const before = frames.get(iteration - 1) ?? now;
    // Objects that end as noise count in no iteration's moves.
    const moved = [...now.keys()].filter((slot) => now[slot] !== before[slot] && finalCodes[slot] !== NOISE);
    view.draw(currentPlane(), now, { ringed: moved });
  }

  function setPlaying(playing) {
    clearInterval(timer);
    play.textContent = playing ? "Pause" : "Play";
    const advance = () => {
      slider.stepUp();
      if (slider.value === slider.max) setPlaying(false);
      show();
    };
    timer = playing ? setInterval(advance, Math.min(700, 40 + 8000 / stops.length)) : null;
  }

  function goTo(iteration) {
    const distances = stops.map((stop) => Math.abs(stop.iteration - iteration));
    slider.value = distances.indexOf(Math.min(...distances));
    setPlaying(false);
    show();
  }

  slider.addEventListener("input", () => goTo(stops[slider.value].iteration));
  play.addEventListener("click", () => {
    if (slider.value === slider.max) goTo(1);
    setPlaying(timer === null);
  });
  onPress(".plot", (plot, { clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    goTo(0.5 + (iterations * (clientX - left)) / width);
  });
  onPress("[data-iteration]", (button) => {
    goTo(Number(button.dataset.iteration));
    slider.focus({ preventScroll: true });
    canvas.parentNode.scrollIntoView({ block: "nearest" });
  });
  byId("explorer").addEventListener("change", show);

  const thinned = ` The slider stops at ${stops.length} of the ${grouped(iterations)} iterations.`;
  byId("run-notes").textContent = `Rings mark the objects that moved.${stops.length < iterations ? thinned : ""}`;
  slider.max = stops.length - 1;
  goTo(stops.find((stop) => stop.violation)?.iteration ?? iterations);
  view.keepDrawn(show);
}
