PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test acceptance pins

demo: .venv/ready
	$(BIN)/ufz demo

test: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n auto

acceptance: .venv/ready
	$(BIN)/pytest -m acceptance

pins:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu//' > constraints.txt

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
