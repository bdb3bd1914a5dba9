PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo play test suite lint wheel installs bench app chromium

demo: .venv/installed
	$(BIN)/sparring match generals planner rusher --games 100

play: .venv/installed app
	$(BIN)/sparring ui

# The build hook makes the app, so that building the wheel leaves it alone while it is tested.
test: .venv/installed-dev chromium tests/node_modules lint
	$(BIN)/hatchling build --hooks-only --target wheel
	$(MAKE) --jobs 2 suite wheel

# Kernels are compiled with bounds checks here, and as users get them in `wheel`. The first line
# compiles the largest once, where each test process would do it for itself. With loadfile, a file's
# tests stay in one process, so that its fixtures are made once.
suite: export NUMBA_BOUNDSCHECK = 1
suite: .venv/installed-dev
	$(BIN)/sparring match generals planner rusher metrics --games 1 --workers 0 --db .venv/runs.db >/dev/null
	$(BIN)/pytest -n auto --dist loadfile

wheel: .venv/installed-dev
	$(BIN)/python tests/installs.py wheel

installs: .venv/installed-dev
	$(BIN)/python tests/installs.py wheel sdist git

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
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@ .venv/installed
