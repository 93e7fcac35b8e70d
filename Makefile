PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test acceptance model peers pins

demo: .venv/ready
	$(BIN)/ufz demo

test: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n auto

acceptance: .venv/ready
	$(BIN)/pytest -m acceptance

model: .venv/ready
	$(BIN)/python -m benchmarks.training

peers:
	$(PYTHON) -m venv .peers
	.peers/bin/pip install --quiet 'srai[torch]==0.10.2' 'polars<2' momepy==0.11.0 neatnet==0.1.6 scikit-learn

pins:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu//' > constraints.txt

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
