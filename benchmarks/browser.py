"""Whether ten games at once keep time, and how long scrubbing a long replay takes.

    python benchmarks/browser.py [--replay FILE] [--seconds 60]

The games' peer is a bare asyncio timer in the same run. Scrubbing is measured in Chromium with no
GPU, beside the time of a frame; it needs a replay.
"""

import argparse
import asyncio
import contextlib
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import aiohttp
import numpy as np
import psutil

GAMES, STEP_SECONDS, SEEKS = 10, 0.5, 200

# Each seek is timed from the slider's event until the canvas has its pixels.
SCRUB = """async (count) => {
  const slider = document.querySelector("[type=range]");
  const canvas = document.querySelector(".board canvas");
  const frame = () => new Promise(requestAnimationFrame);
  const [seeks, frames] = [[], []];
  for (let nth = 1; nth <= count; nth++) {
    await frame();
    const before = await frame();
    frames.push((await frame()) - before);
    const start = performance.now();
    await new Promise((drawn) => {
      const watcher = new MutationObserver(() => drawn(watcher.disconnect()));
      watcher.observe(document.querySelector(".arena"), { attributes: true });
      slider.value = Math.floor(((nth * 0.618034) % 1) * slider.max);
      slider.dispatchEvent(new Event("input", { bubbles: true }));
    });
    canvas.getContext("2d").getImageData(0, 0, 1, 1);
    seeks.push(performance.now() - start);
  }
  return [seeks, frames];
}"""


@contextlib.contextmanager
def serving() -> Iterator[tuple[str, psutil.Process]]:
    with tempfile.TemporaryDirectory() as folder:
        words = "ui", "--no-browser", "--port", "0", "--db", f"{folder}/runs.db"
        command = [sys.executable, "-m", "sparring", *words]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                yield server.stdout.readline().strip(), psutil.Process(server.pid)
            finally:
                server.terminate()


async def play(http: aiohttp.ClientSession, start: asyncio.Barrier, steps: int) -> list[float]:
    """A person against `planner`, who queues a move each half-turn. When each frame came."""
    made = await http.post("/api/games", json={"game": "generals", "bots": ["planner"]})
    async with http.ws_connect(f"/api/games/{(await made.json())['id']}") as socket:
        while (await socket.receive_json()).get("phase") != "countdown":
            pass
        await socket.send_json({"type": "pause", "data": True})
        await start.wait()
        await socket.send_json({"type": "pause", "data": False})
        times: dict[int, float] = {}
        while len(times) <= steps:
            message = await socket.receive_json()
            if message.get("notices") or message.get("phase") == "over":
                print(f"One game stops at step {len(times)}:", message["notices"] or "it is won.")
                break
            if message["type"] == "frame" and message["step"]:
                times.setdefault(message["step"], time.perf_counter())
                tile = int(np.argmax(np.equal(message["frame"]["owner"], 0)))
                move = {"do": "move", "move": [tile, tile + 1]}
                await socket.send_json({"type": "command", "data": move})
        return list(times.values())


async def tick(start: asyncio.Barrier, steps: int, server: psutil.Process) -> list[float]:
    await start.wait()
    times, first, cpu = [], time.perf_counter(), sum(server.cpu_times()[:2])
    for step in range(1, steps + 1):
        await asyncio.sleep(first + step * STEP_SECONDS - time.perf_counter())
        times.append(time.perf_counter())
    share = (sum(server.cpu_times()[:2]) - cpu) / (steps * STEP_SECONDS)
    print(f"The server takes {share:.1%} of a core.")
    return times


async def keep_time(url: str, server: psutil.Process, seconds: float) -> None:
    start, steps = asyncio.Barrier(GAMES + 1), round(seconds / STEP_SECONDS)
    async with aiohttp.ClientSession(url) as http:
        players = (play(http, start, steps) for _ in range(GAMES))
        timer, *games = await asyncio.gather(tick(start, steps, server), *players)
    # Only now, as reading it takes long enough to make us late for a frame.
    bots = sum(child.memory_full_info().uss for child in server.children()) / GAMES
    print(f"Each bot has {bots / 1e6:.0f} MB of its own.")
    for name, runs in ((f"{GAMES} games", games), ("a bare timer", [timer])):
        gaps = 1000 * np.concatenate([np.diff(times) for times in runs])
        off = spread(np.abs(gaps - 1000 * STEP_SECONDS))
        print(f"{name:13} {len(gaps):5,} steps of {gaps.mean():.1f} ms, off by {off}")


def scrub(url: str, replay: Path) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        page = browser.new_page(viewport={"width": 1360, "height": 820})
        page.goto(f"{url}watch")
        chooser = page.wait_for_selector("[type=file]", state="attached")
        start = time.perf_counter()
        chooser.set_input_files(replay)
        length = page.get_by_role("slider").get_attribute("max")
        opening, players = time.perf_counter() - start, page.locator("tbody tr").count()
        print(f"{length} half-turns of {players} players open in {opening:.2f} s.")
        page.get_by_role("button", name="Pause").click()
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")

        def cpu() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "ThreadTime")

        before = cpu()
        seeks, frames = page.evaluate(SCRUB, SEEKS)
        print(f"The page's thread works {1000 * (cpu() - before) / SEEKS:.1f} ms for each seek.")
    print(f"a seek        {spread(seeks)}")
    print(f"a frame       {spread(frames)}")
    print(f"A seek takes {np.median(seeks) / np.median(frames):.2f} frames.")


def spread(milliseconds: "np.typing.ArrayLike") -> str:
    median, high, most = np.percentile(milliseconds, [50, 99, 100])
    return f"median {median:.1f} ms, 99th percentile {high:.1f}, most {most:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replay", type=Path)
    parser.add_argument("--seconds", type=float, default=60)
    given = parser.parse_args()
    with serving() as (url, server):
        if given.replay:
            scrub(url, given.replay)
        if given.seconds:
            asyncio.run(keep_time(url, server, given.seconds))


if __name__ == "__main__":
    main()
