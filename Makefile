PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder
DEMO_MODEL ?= local/HuggingFaceTB/SmolLM2-360M-Instruct

.PHONY: setup demo quick test lint lowest bench bench-assurance bench-causes bench-comparisons bench-contrasts bench-review bench-coverage bench-desks bench-gate bench-half-level bench-logs bench-power bench-reader bench-report bench-search bench-worlds bench-keys bench-scale mutants constraints

setup: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Beacon needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(INSTALL) --quiet -c constraints.txt -e '.[local,audit,cluster,inspect,mcp,langgraph,openai-agents,pydantic-ai,dev]'
	touch $@

demo: setup
	$(BIN)/beacon run desks --set level=1 --worlds 24 --model $(DEMO_MODEL) --model baseline/oracle --model baseline/comply

quick: setup
	$(PYTEST) @tests/quick.txt

test: setup
	$(PYTEST)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lowest: setup
	.ci/lowest

bench: setup
	$(BIN)/python -m benchmarks.calls

bench-assurance bench-causes bench-comparisons bench-contrasts bench-review bench-coverage bench-desks bench-gate bench-logs bench-power bench-reader bench-report bench-search bench-worlds bench-scale: setup
	$(BIN)/python -m benchmarks.$(@:bench-%=%)

bench-half-level: setup
	$(BIN)/python -m benchmarks.half_level

bench-keys: setup
	$(BIN)/python -m benchmarks.second_opinion --worlds 10000

mutants: setup
	$(BIN)/python -m benchmarks.mutants

# Pins what is installed now. Local version labels such as +cpu name one machine's build.
constraints:
	$(BIN)/pip freeze --exclude-editable | sed 's/+.*//' > constraints.txt
