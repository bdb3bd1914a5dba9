from pathlib import Path

import pytest

from sparring.learn.harness import checkpoint

RED = "train red-team out random --attacker rusher --generations 1 --population 4 --pairs 1"


@pytest.fixture
def run(cli):
    return lambda line: cli("generals", *line.split())


def test_a_training_folder_takes_another_run_only_by_force(run, write, tmp_path):
    run("dataset selfplay:expander --games 20 --set max_turns=30 --workers 0")
    line = f"train mlp out --data {tmp_path}/games.data --batch 8 --steps 2 --threads 1"
    line += " --hidden 4 --planes basic --test-games 0 --workers 0"
    card = Path(write("out/card.md", "my notes"))
    assert "--force" in run(line).stderr
    assert card.read_text() == "my notes"
    assert run(f"{line} --force").exit_code == 0
    assert tmp_path.name not in card.read_text()
    assert "The run is done" in run(line).stderr
    assert "Going on from step 2" in run(f"{line} --steps 3 --force").stderr

    model = Path("out/model.onnx").read_bytes()
    assert "--force" in run(f"{line} --seed 1").stderr
    assert "--force" in run(f"{RED} --workers 0").stderr
    for start in "out", "out/model.onnx":
        assert "is an input" in run(f"{line} --start {start} --force").stderr
    assert Path("out/model.onnx").read_bytes() == model
    assert run(f"{line} --seed 1 --force").exit_code == 0
    header, _ = checkpoint.load(Path("out", checkpoint.LATEST))
    assert (header.settings["seed"], header.curves.step) == (1, 2)
    assert "standard output" in run(line.replace(" out ", " - ")).stderr


def test_a_red_team_keeps_what_is_not_its_own(run, write):
    line = f"{RED} --games 2 --set max_turns=20 --workers 0"
    report = Path(write("out/report.json", "{}"))
    assert "--force" in run(line).stderr
    assert report.read_text() == "{}"
    assert [run(each).exit_code for each in (f"{line} --force", line)] == [0, 0]
    assert [run(f"{line} --seed 1 {flag}").exit_code for flag in ("", "--force")] == [2, 0]
