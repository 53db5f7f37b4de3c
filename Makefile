PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable

.PHONY: demo test lint benchmarks

demo: .venv/.core
	@$(BIN)/planmend trial Pogostick-v1 --novelty axetobreak:medium --out out/demo

test: .venv/.dev
	$(BIN)/pytest -n auto -q

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/.benchmarks
	$(BIN)/python benchmarks/stepping.py
	$(BIN)/python benchmarks/recovery.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/.dev .venv/.benchmarks: .venv/.%: pyproject.toml | $(BIN)/pip
	$(INSTALL) ".[$*]"
	@touch $@ .venv/.core
