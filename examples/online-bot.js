// A generals.io bot that speaks the game's own protocol, and knows nothing of Sparring:
//
//     sparring generals server --fill planner --speed 10
//     npm install socket.io-client
//     node examples/online-bot.js http://127.0.0.1:8080 practice
//
// It plays one game in that room. It takes the best tile that it can, and otherwise walks its
// largest stack to the nearest tile that is not its own.

const { randomUUID } = require("node:crypto");
const { io } = require("socket.io-client");

const NEUTRAL = -1;
const [server = "http://127.0.0.1:8080", room = "practice"] = process.argv.slice(2);
const userId = process.env.GENERALS_USER_ID ?? randomUUID();

// A diff alternates: how many values to keep, then how many new ones follow.
function patch(old, diff) {
  const values = [];
  for (let at = 0; at < diff.length; ) {
    values.push(...old.slice(values.length, values.length + diff[at++]));
    const count = diff[at++] ?? 0;
    values.push(...diff.slice(at, (at += count)));
  }
  return values;
}

function choose(map, cities, generals, me) {
  const [width, height] = map;
  const army = map.slice(2, 2 + width * height);
  const owner = map.slice(2 + width * height, 2 + 2 * width * height); // Tunnels follow.
  const neighbours = (tile) =>
    [tile - width, tile + width, tile % width ? tile - 1 : -1, (tile + 1) % width ? tile + 1 : -1]
      .filter((next) => owner[next] >= NEUTRAL);
  const stacks = [...owner.keys()]
    .filter((tile) => owner[tile] === me && army[tile] > 1)
    .sort((a, b) => army[b] - army[a]);

  const worth = ([, to]) => (generals.includes(to) ? 2 : owner[to] === NEUTRAL ? 0 : 1);
  const [capture] = stacks
    .flatMap((from) => neighbours(from).map((to) => [from, to]))
    .filter(([from, to]) => owner[to] !== me && army[from] > army[to] + 1)
    .sort((a, b) => worth(b) - worth(a));
  if (capture || !stacks.length) return capture;

  // A Map is iterated in the order it was filled, which makes this a breadth-first search.
  const firstSteps = new Map([[stacks[0], undefined]]);
  for (const [tile, first] of firstSteps) {
    if (owner[tile] !== me) return [stacks[0], first];
    for (const next of neighbours(tile)) {
      const open = owner[next] === me || !cities.includes(next);
      if (open && !firstSteps.has(next)) firstSteps.set(next, first ?? next);
    }
  }
}

const socket = io(server, { reconnection: false });
let game;

function quit(status, message) {
  (status ? console.error : console.log)(message);
  process.exitCode = status;
  socket.off().disconnect();
}

socket.on("connect", () => {
  socket.emit("set_username", userId, "[Bot] JavaScript");
  socket.emit("join_private", room, userId);
});
socket.on("queue_update", (lobby) => {
  // Whenever somebody joins, all votes are wiped.
  if (!lobby.isForcing) socket.emit("set_force_start", room, true);
});
socket.on("game_start", (start) => {
  game = { me: start.playerIndex, id: start.replay_id, map: [], cities: [], turn: 0, sent: 0 };
});
socket.on("game_update", (update) => {
  game.map = patch(game.map, update.map_diff);
  game.cities = patch(game.cities, update.cities_diff);
  // A turn comes twice when somebody surrenders. And a move still queued has to run first.
  const due = update.turn > game.turn && update.attackIndex === game.sent;
  game.turn = update.turn;
  const move = due && choose(game.map, game.cities, update.generals, game.me);
  if (move) socket.emit("attack", ...move, false, ++game.sent);
});
for (const [event, verb] of [["game_won", "Won"], ["game_lost", "Lost"]]) {
  socket.on(event, () => {
    socket.emit("leave_game");
    quit(0, `${verb} game ${game.id} after ${game.sent} moves.`);
  });
}
for (const event of ["connect_error", "disconnect", "gio_error", "error_user_id"]) {
  socket.on(event, (cause) => quit(1, `${event}: ${cause}`));
}
