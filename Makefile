PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test bench lint notebooks check-notebooks book

demo: .venv/installed
	$(BIN)/refimpl demo

test: .venv/installed-test
	$(BIN)/pytest -n auto --dist loadfile

bench: .venv/installed-test
	$(BIN)/python -m tests.benchmarks

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

notebooks: .venv/installed-notebooks
	$(BIN)/jupyter lab --config=notebooks/book/jupyter/config.json

check-notebooks: .venv/installed-course
	$(BIN)/python notebooks/build.py --check

book: .venv/installed-book
	$(BIN)/python notebooks/build.py --book

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
