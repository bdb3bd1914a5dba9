"""What the tests of the policy nets' training share."""

from pathlib import Path

import msgspec

from sparring.arena.bots.specs import parse_bot
from sparring.arena.dispatch import Dispatcher
from sparring.arena.workers.pools import Serial
from sparring.games.generals.learn.trainers.policy_agent import PolicyAgent
from sparring.learn.agent import Request
from sparring.learn.harness.exporting import to_onnx
from sparring.learn.play.actors import Actor, Job, after_crash


def agent_of(start=None, options=None, data=None, **settings):
    request = Request(
        game="generals",
        method="clone",
        start=start and str(start),
        data=data and str(data.path),
        options=options or {},
        settings=settings,
    )
    return PolicyAgent.for_request(request)(request, seed=0)


def save(net, path):
    agent = agent_of(**msgspec.to_builtins(net.design))
    Path(path).write_bytes(to_onnx(net, agent.info("clone", {}), **agent.interface))
    return str(path)


def episodes(agent, games, max_turns, teacher=None, seed=99, width=7, **how):
    """Of games against itself."""
    actor = Actor(agent.task, [parse_bot(agent.game, teacher)] if teacher else [])
    options = {"width": width, "height": 7, "max_turns": max_turns}
    job = Job(
        seed=seed, games=games, model=agent.model(), options=options, teacher=teacher and 0, **how
    )
    with Serial() as pool:
        [played] = Dispatcher(actor, pool).map([job], after_crash)
    return [episode for game in played for episode in game.episodes]
