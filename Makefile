PYTHON ?= python3
PLAN ?= quick
BIN := $(CURDIR)/.venv/bin
# DVC's stages call `embedgrid` from PATH.
ACTIVE := PATH="$(BIN):$$PATH"
# constraints.txt pins the versions that were tested together.
INSTALL := "$(BIN)/python" -m pip install --quiet -c constraints.txt

.PHONY: install install-all run plan test test-slow lint bench

install: .venv/installed

install-all: .venv/installed-all

run: install
	@test -e .git || $(ACTIVE) dvc config --local core.no_scm true
	@$(ACTIVE) embedgrid stage repair
	$(ACTIVE) dvc repro

plan:
	cp plans/$(PLAN).yaml params.yaml

test: install
	$(ACTIVE) python -m pytest -q -n 2 --dist loadfile

test-slow: install-all
	$(ACTIVE) python -m pytest -q -n 2 --dist loadfile -m slow

lint: install
	$(ACTIVE) ruff check
	$(ACTIVE) ruff format --check
	$(ACTIVE) mypy
	$(ACTIVE) lint-imports

bench: install
	$(ACTIVE) python -m benchmarks.speed $(ARGS)

.venv/installed: pyproject.toml constraints.txt
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	@echo "Installing into .venv; the first time takes a few minutes."
	$(INSTALL) -e ".[sample,dev]"
	touch $@

.venv/installed-all: .venv/installed
	$(INSTALL) -e ".[transformers,ray,slurm,optuna]" "model2vec[distill]"
	touch $@
