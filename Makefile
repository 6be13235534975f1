PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-recipes lint

demo: .venv/installed
	$(BIN)/liveclf demo

test: .venv/installed-dev
	$(BIN)/pytest

test-recipes: .venv/installed-recipes
	$(BIN)/pytest tests/recipes

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

.venv/installed-recipes: .venv/installed-dev
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[studies,train]'
	touch $@
