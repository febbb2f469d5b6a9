PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo docs test test-slow lint

demo: .venv/installed
	@$(BIN)/python examples/generate_shop.py build/shop.csv
	$(BIN)/hui mine build/shop.csv --top 12 --format table

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-slow: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 -m slow

docs: .venv/installed-dev
	$(BIN)/mkdocs build

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	@touch $@
