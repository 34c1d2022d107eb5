PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python

.PHONY: report test test-cluster test-install test-long test-lowest lint bench lock

report: $(VENV)/installed
	$(BIN)/boundbench run config/config.yaml

test: lint
	$(BIN)/pytest --numprocesses auto

test-cluster: $(VENV)/installed
	UV=$(BIN)/uv tests/jobs/with_slurm.sh tests/jobs/check_cluster.py

test-long: $(VENV)/installed
	$(BIN)/pytest --numprocesses auto tests/solvers/check_awkward.py tests/challenges/check_theorems.py

test-install: $(VENV)/installed
	$(BIN)/pytest tests/jobs/check_install.py

test-lowest: $(VENV)/installed
	$(BIN)/pytest tests/jobs/check_lowest.py

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

bench: $(VENV)/installed
	$(INSTALL) --constraint requirements.lock --editable '.[bench]'
	$(BIN)/python -m benchmarks

lock: $(VENV)/installed
	$(BIN)/uv pip compile --quiet --universal --python $(BIN)/python --upgrade --extra dev --no-header \
		--no-annotate --output-file requirements.lock pyproject.toml

$(VENV)/installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint requirements.lock uv
	$(INSTALL) --requirement requirements.lock --editable .
	touch $@
