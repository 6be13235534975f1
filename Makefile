PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
UV := .venv-uv/bin/uv

.PHONY: demo test test-recipes test-windows test-lowest lint

demo: .venv/installed
	$(BIN)/liveclf demo

test: .venv/installed-dev
	$(BIN)/pytest

test-recipes: .venv/installed-recipes
	$(BIN)/pytest tests/recipes

# These two pass ARGS on to pytest, as in: make test-windows ARGS='-x tests/test_replay.py'
test-windows: .venv-uv/installed
	PATH="$(CURDIR)/.venv-uv/bin:$$PATH" scripts/test_on_windows.sh $(ARGS)

# With the oldest release of each dependency that pyproject.toml allows.
test-lowest: .venv-uv/installed
	$(UV) venv --quiet --clear --python .venv-uv/bin/python .venv-lowest
	$(UV) pip install --quiet --python .venv-lowest --resolution lowest-direct -r pyproject.toml
	$(UV) pip install --quiet --python .venv-lowest --editable '.[dev]'
	.venv-lowest/bin/pytest $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# An environment from another Python is made anew, since its packages would not load.
.venv/created .venv-uv/created: .python-version
	@$(PYTHON) -c '' || { echo "Install Python $$(cat $<), or name it: make PYTHON=/path/to/python" >&2; exit 1; }
	$(PYTHON) -m venv --clear $(@D)
	touch $@

.venv/installed: .venv/created pyproject.toml
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv-uv/installed: .venv-uv/created
	.venv-uv/bin/pip install --quiet --disable-pip-version-check uv
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

.venv/installed-recipes: .venv/installed-dev
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[studies,train]'
	touch $@
