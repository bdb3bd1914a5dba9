// Plays the frames that frames.py writes. Each holds only what changed, so going back starts over.

function gridPainter(stage) {
  const table = stage.appendChild(document.createElement("table"));
  return ({ rows, cells }) => {
    while (table.rows.length > rows.length) table.deleteRow(-1);
    rows.forEach((length, y) => {
      const row = table.rows[y] ?? table.insertRow();
      while (row.cells.length > length) row.deleteCell(-1);
      while (row.cells.length < length) row.insertCell();
    });
    for (const [y, x, text, color, background] of cells) {
      const cell = table.rows[y].cells[x];
      cell.textContent = text;
      Object.assign(cell.style, { color, background });
    }
  };
}

function pixelPainter(stage) {
  const canvas = stage.appendChild(document.createElement("canvas"));
  return (image) => {
    if (canvas.width !== image.width || canvas.height !== image.height) {
      Object.assign(canvas, { width: image.width, height: image.height });
    }
    canvas.getContext("2d").drawImage(image, 0, 0);
  };
}

function movePainter(stage) {
  return (text) => {
    stage.textContent = text;
  };
}

function bitmap(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return createImageBitmap(new Blob([bytes], { type: "image/png" }));
}

async function mount(viewer) {
  const [stage, button, slider, label, data] = [".stage", "button", "input", "output", "script"].map(
    (selector) => viewer.querySelector(selector),
  );
  const game = JSON.parse(data.textContent);
  const frames = game.kind === "pixels" ? await Promise.all(game.frames.map(bitmap)) : game.frames;
  const paint = { grid: gridPainter, pixels: pixelPainter, moves: movePainter }[game.kind](stage);
  const last = frames.length - 1;
  let shown = -1;
  let timer = 0;

  function show(index) {
    if (index < shown) shown = -1;
    while (shown < index) paint(frames[++shown]);
    slider.value = index;
    label.textContent = `Step ${game.steps[index]} of ${game.steps[last]}`;
  }

  function pause() {
    clearInterval(timer);
    timer = 0;
    button.textContent = "Play";
  }

  function play() {
    if (shown === last) show(0);
    const milliseconds = Math.min(600, Math.max(60, 20000 / frames.length));
    timer = setInterval(() => (shown < last ? show(shown + 1) : pause()), milliseconds);
    button.textContent = "Pause";
  }

  slider.max = last;
  slider.oninput = () => {
    pause();
    show(slider.valueAsNumber);
  };
  button.onclick = () => (timer ? pause() : play());
  show(game.steps.indexOf(Number(viewer.dataset.step)));

  return () => {
    pause();
    stage.replaceChildren();
    for (const frame of frames) frame.close?.();
  };
}

for (const viewer of document.querySelectorAll("details.game")) {
  let mounted = Promise.resolve(); // Decoded pictures are large, so a closed game keeps none.
  let isOpen = false;
  viewer.ontoggle = () => {
    if (isOpen === viewer.open) return;
    isOpen = viewer.open;
    mounted = mounted.then((unmount) => {
      unmount?.();
      return viewer.open ? mount(viewer) : undefined;
    });
  };
  viewer.ontoggle(); // It may be open from the start.
}
