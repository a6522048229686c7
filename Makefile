PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --no-compile --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses=2 --dist=loadfile --no-loadscope-reorder
# Installing compiles no bytecode, since most of it is never used. Each run must keep what it compiles.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test lint bench-decode check-install

install: .venv/installed

.venv/installed: setup.py constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable '.[train,web]'
	$(BIN)/python -c 'import sowreap_cli.paraphrase'
	touch $@

# PyTorch serves only the tests and Stanza. It goes in first, so that pip can pick a CPU build.
.venv/installed-dev: .venv/installed
	$(PIP) torch
	$(PIP) --editable '.[train,web,beam,stanza,dev]'
	touch $@

demo: install
	@for text in "We stayed at home because the roads were covered in ice." \
	    "The city council approved the new housing plan on Tuesday." \
	    "If you have any questions, please write to help@example.org." \
	    "How can I improve my English in a short time?"; do \
	  echo "> $$text"; $(BIN)/python launch/paraphrase.py --num=3 --text="$$text" || exit 1; echo; \
	done
	$(BIN)/python launch/paraphrase.py --num=1 --text="They have broken the armistice." \
	    --include="* violated * ceasefire $$" --length=5

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

test: lint
	$(PYTEST)

bench-decode: .venv/installed-dev
	$(PIP) ctranslate2
	$(BIN)/python benchmarks/decode.py $(FLAGS)

# The last commit, as a wheel and as a git URL, each in a new environment outside the checkout.
check-install:
	set -e; cd "$$(mktemp -d)"; trap 'rm -rf "$$PWD"' EXIT; url="git+file://localhost$(CURDIR)"; \
	$(PYTHON) -m venv wheel; wheel/bin/pip wheel --quiet --no-deps "$$url"; \
	$(PYTHON) -m venv git; \
	check() { \
	  $$1/bin/pip install --quiet --no-compile "sowreap @ $$2"; \
	  $$1/bin/sowreap paraphrase --num=2 --text="She left because it rained."; \
	  $$1/bin/pip install --quiet --no-compile "sowreap[train] @ $$2"; \
	  $$1/bin/sowreap train --config=configs/reap.py --config.steps=3 --workdir=$$1-run; \
	}; \
	check wheel "file://$$PWD/$$(ls *.whl)"; check git "$$url"
