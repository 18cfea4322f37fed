PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test bench lint notebooks check-notebooks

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
	$(BIN)/jupyter lab notebooks

check-notebooks: .venv/installed-course
	$(BIN)/python notebooks/build.py --check

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
