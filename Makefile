PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet

.PHONY: serve test lint

# Options go in ARGS: make serve ARGS="--port 8080"
serve: .venv/.product
	$(BIN)/pertinent serve $(ARGS)

test: .venv/.test
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal $(ARGS)

# mypy imports the settings, which would otherwise make the real data folder.
lint: .venv/.lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	PERTINENT_DATA=.venv/data $(BIN)/mypy
	PERTINENT_DATA=.venv/data $(BIN)/python -m django makemigrations --check --dry-run --settings annotator.settings
	npx --yes @biomejs/biome@2.6.12 lint --config-path=.ci --error-on-warnings static

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: requirements.txt pyproject.toml | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.test .venv/.lint .venv/.recipe: .venv/.%: .venv/.product
	$(INSTALL) --editable ".[$*]"
	touch $@
