PYTHON ?= python3
BIN := .venv/bin

# Tests start hundreds of Pythons. Each module is compiled once, if and when it is first imported.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo play test suite kernels generic lint docs wheel installs versions bench app chromium

demo: .venv/installed
	$(BIN)/sparring match generals planner rusher --games 100
	@echo
	@echo "Next, after \`. $(BIN)/activate\`:"
	@echo "  sparring play generals                  play against a bot in your browser"
	@echo "  sparring new generals mybot.py          write a bot to start from"
	@echo "  sparring match generals mybot.py rusher see how it does"
	@echo "The tutorial goes on from there: docs/start/tutorial.md"

play: .venv/installed app
	$(BIN)/sparring ui

# The build hook makes the app first, so that no other step builds it while it is in use. Then the
# wheel is checked while the tools are still being installed, which keeps a second core busy.
test: .venv-build/installed frontend/node_modules
	.venv-build/bin/hatchling build --hooks-only --target wheel
	$(MAKE) --jobs 3 wheel suite lint docs

# Here kernels have bounds checks, and are optimised less, which makes them quicker to compile.
# `wheel` has them as users get them.
SUITE := NUMBA_BOUNDSCHECK=1 NUMBA_OPT=1 OMP_NUM_THREADS=1

suite: kernels chromium tests/node_modules
	$(SUITE) $(BIN)/pytest -p tests.scheduling -n auto --dist loadgroup --no-loadscope-reorder

kernels: .venv/installed-dev
	$(SUITE) $(BIN)/sparring compile

# The kernels fully optimised for any processor, as in an image, and the tests of what they compute.
GENERIC := NUMBA_CPU_NAME=generic NUMBA_BOUNDSCHECK=1 OMP_NUM_THREADS=1
KERNEL_TESTS ?= tests/core/test_contract.py tests/connect4 tests/duel \
	tests/neat tests/snake tests/envs/test_vector.py tests/generals/engine tests/generals/kit \
	tests/generals/planner tests/generals/puzzles tests/generals/replays \
	tests/generals/test_partners.py tests/generals/learn/test_planes.py

generic: .venv/installed-dev
	$(GENERIC) $(BIN)/sparring compile
	$(GENERIC) $(BIN)/pytest -n auto $(KERNEL_TESTS)

docs: .venv/installed-dev
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env docs build/docs
	@echo "The manual is in build/docs/index.html"

wheel: .venv-build/installed
	.venv-build/bin/python tests/installs.py wheel

installs: .venv-build/installed
	.venv-build/bin/python tests/installs.py wheel sdist git

.venv-build/installed:
	$(PYTHON) -m venv .venv-build
	.venv-build/bin/pip install --quiet hatchling
	touch $@

# Each Python is a version, which uv finds or fetches, or a path. onnxruntime has no wheels for 3.15.
PYTHON_lowest ?= 3.11
PYTHON_newest ?= 3.14
# Named first, torch is settled first, or the newest sympy would rule out its lowest version.
RESOLVE_lowest := --resolution lowest-direct torch

# A quick part of the suite that uses every dependency. TESTS=tests runs all of it.
TESTS ?= tests/envs/test_environments.py tests/envs/test_vector.py tests/envs/test_pettingzoo.py \
	tests/envs/test_copies.py::test_a_single_environment \
	tests/envs/test_copies.py::test_a_users_opponent \
	tests/arena/test_survival.py::test_a_cluster_plays_the_same_run_and_survives_a_killed_worker \
	tests/arena/test_survival.py::test_a_cluster_that_is_not_there \
	tests/arena/test_tuning.py::test_the_command_prints_a_bot_to_paste \
	tests/cli/test_commands.py tests/core/test_kernels.py tests/promises/test_surface.py \
	tests/promises/test_formats.py::test_a_model_plays_and_its_checkpoint_trains_on \
	tests/duel/test_service.py tests/web/test_guard.py tests/web/test_live_games.py \
	tests/snake/test_bots.py::test_a_person_plays_in_a_terminal \
	tests/generals/replays/test_reading.py \
	tests/generals/learn/test_dataset.py::test_parquet_gives_the_same_games_as_files \
	tests/generals/online/test_commands.py::test_connect_plays_and_stores_its_games \
	tests/generals/trainers/test_harness.py tests/generals/trainers/test_models.py

versions: versions-lowest versions-newest

# Each has its own kernel cache, since two versions of Numba would overwrite each other's.
versions-%: .venv-uv/bin/uv
	$< venv --quiet --allow-existing --python $(PYTHON_$*) .venv-$*
	$< pip install --quiet --python .venv-$* --upgrade $(RESOLVE_$*) --all-extras \
		--requirements pyproject.toml --editable .
	NUMBA_CACHE_DIR=$(CURDIR)/.venv-$*/kernels .venv-$*/bin/pytest $(TESTS)

.venv-uv/bin/uv:
	$(PYTHON) -m venv .venv-uv
	.venv-uv/bin/pip install --quiet uv

bench: .venv/installed-dev app
	$(BIN)/python benchmarks/all.py $(BENCH)

lint: .venv/installed-dev frontend/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM) run --prefix frontend --silent lint

# Without Node.js, the steps that need it are left out, and their tests skip.
NPM := $(if $(shell command -v npm),npm,@echo "Node.js is missing, so this is left out:" npm)

app: frontend/node_modules
	$(NPM) run --prefix frontend --silent build

frontend/node_modules: frontend/package-lock.json
	$(NPM) ci --prefix frontend --include=dev --silent

tests/node_modules: tests/package.json
	$(NPM) install --prefix tests --no-package-lock --silent

# With none to be had, the browser tests skip; in CI they fail.
chromium: .venv/installed-dev
	@command -v chromium || command -v chromium-browser || command -v google-chrome \
	|| { [ "$$(id -u)" = 0 ] && apt-get update && apt-get install --yes --no-install-recommends chromium; } \
	|| $(BIN)/playwright install --no-shell chromium \
	|| echo "Chromium could not be installed, so the browser tests cannot run."

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]"
	touch $@ .venv/installed
