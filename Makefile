PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test engines lint bench coverage docs

demo: $(VENV)/.has-core
	@$(BIN)/fourfold demo

test: $(VENV)/.has-test
	$(BIN)/pytest -q -n auto

# With these, `make test` also runs the Dask and Spark tests.
engines: $(VENV)/.has-dask $(VENV)/.has-spark

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks $(ONLY)

coverage: $(VENV)/.has-core
	$(BIN)/python -m coverage_study

docs: $(VENV)/.has-core
	$(BIN)/python scripts/metrics_reference.py > docs/metrics.md

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter core,$*),,[$*])"
	@touch $@
