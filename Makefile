PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint lock

demo: $(READY)
	$(BIN)/urqa-data build sample --seed 1 --out demo/suite
	$(BIN)/urqa-model evaluate demo/suite --split add2 --split balanced --split rivals --split adversarial --out demo/run
	$(BIN)/urqa-data report demo/run --out demo/report.html

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=toolkit:model $(BIN)/lint-imports

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate --no-header \
		--constraint .ci/pins.txt --output-file requirements-dev.lock pyproject.toml

# pip installs torch because it follows the machine's own choice of build (CPU or CUDA); uv does the rest faster.
$(READY): pyproject.toml requirements-dev.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements-dev.lock uv torch
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint requirements-dev.lock --editable '.[model,flair,llm,dev]'
	touch $@
