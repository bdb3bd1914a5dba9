// A generals.io bot in JavaScript, speaking Sparring's JSON lines:
//
//     sparring match generals "cmd:node examples/bot.js" random
//
// It takes the best tile that it can, and otherwise marches on the nearest one it does not own.
// Standard output is for answers alone; log with console.error.

const readline = require("node:readline");

const NEUTRAL = -1;

function neighbours(view, tile) {
  const column = tile % view.width;
  return [
    tile - view.width,
    tile + view.width,
    column > 0 ? tile - 1 : -1,
    column < view.width - 1 ? tile + 1 : -1,
  ].filter((next) => view.owner[next] >= NEUTRAL);
}

// For each of our tiles, the steps to the nearest tile that is worth taking.
function distances(view) {
  const wanted = (tile) =>
    view.owner[tile] === NEUTRAL ? view.army[tile] === 0 : view.owner[tile] >= 0;
  const queue = [...view.owner.keys()].filter((t) => view.owner[t] !== view.player && wanted(t));
  const steps = new Map(queue.map((tile) => [tile, 0]));
  for (const tile of queue) {
    for (const next of neighbours(view, tile)) {
      if (view.owner[next] === view.player && !steps.has(next)) {
        steps.set(next, steps.get(tile) + 1);
        queue.push(next);
      }
    }
  }
  return steps;
}

function act(view) {
  const steps = distances(view);
  let best = { worth: 0, move: null };
  view.owner.forEach((owner, source) => {
    const army = view.army[source] - 1;
    if (owner !== view.player || army < 1) return;
    for (const target of neighbours(view, source)) {
      let worth = 0;
      if (view.owner[target] === view.player) {
        if (steps.get(target) < steps.get(source)) worth = army;
      } else if (army > view.army[target]) {
        const prize = view.generals.includes(target) ? 3 : view.owner[target] === NEUTRAL ? 1 : 2;
        worth = prize * 1e6 + army;
      }
      if (worth > best.worth) best = { worth, move: [source, target] };
    }
  });
  return best.move;
}

const send = (message) => console.log(JSON.stringify(message));

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "hello") send({ protocol: 1 });
  if (message.type === "view") send({ step: message.step, move: act(message.view) });
});
