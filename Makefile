PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
IN ?= sample_images

# Folder names reach the shell through the environment and unexpanded, so that spaces, quotes,
# $ and # in them survive. ARGS is split into words by the shell.
override IN := $(value IN)
override OUT := $(value OUT)
override SCRIBBLES := $(value SCRIBBLES)
override JOBS := $(value JOBS)
override DATA := $(value DATA)
override ARGS := $(value ARGS)
export IN OUT SCRIBBLES JOBS DATA

FOLDERS = $${OUT:+--output="$$OUT"} $${SCRIBBLES:+--scribbles="$$SCRIBBLES"}

.PHONY: help demo test lint batch figure bench

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-7s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

demo: $(VENV)/.has-draw ## Install into .venv and segment a sample
	$(BIN)/segment run sample_images/coffee.png --scribbles sample_images/coffee.marks.png

test: $(VENV)/.has-draw $(VENV)/.has-test ## Run the tests: [ARGS="-k pencil"]
	$(BIN)/python -m pytest -ra -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: $(VENV)/.has-draw $(VENV)/.has-lint ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

batch: $(VENV)/.has-draw ## Segment a folder: [IN=photos OUT=results SCRIBBLES=marks JOBS=4 ARGS=...]
	@$(BIN)/segment batch $(FOLDERS) $${JOBS:+--jobs="$$JOBS"} $(ARGS) -- "$$IN"

figure: $(VENV)/.has-draw ## Draw the paper's panels: [IN=photos OUT=figure.pdf SCRIBBLES=marks ARGS=...]
	@$(BIN)/segment figure $(FOLDERS) $(ARGS) -- "$$IN"

ifneq ($(filter bench,$(MAKECMDGOALS)),)
ifeq ($(DATA),)
$(error Name the benchmark data: make bench DATA=folder)
endif
endif
bench: $(VENV)/.has-bench ## Compare with other tools: DATA=folder [ARGS=...]
	@$(BIN)/python -m benchmarks "$$DATA" $(ARGS)

# pip comes last, so an environment whose set-up was cut short is made again.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Python 3.11 or newer is needed. Name one: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv $(VENV)

# One stamp an extra: it is installed on first use, and again when the dependencies change.
$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@$(BIN)/python -m compileall -q segment  # As pip does for an installation that is not editable.
	@touch $@
