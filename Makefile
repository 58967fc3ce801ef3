PYTHON ?= python3
CORES ?= all
STUDY ?= data/study
SLURM_TESTS ?= slurm and not slow
LOWEST_SNAKEMAKE := snakemake==9.14.0 appdirs==1.4.4 reretry==0.11.8
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo install test test-deep test-wheel test-slurm test-full test-lowest \
	test-lowest-snakemake lint benchmark study docs \
	site lock check-platforms

demo: $(INSTALLED)
	$(BIN)/python -m evoweight.workflow.quiet --cores $(CORES)

install: $(INSTALLED)

# A third process uses the time in which the workflow waits.
test: $(INSTALLED)
	$(BIN)/pytest --numprocesses 3 --dist worksteal --durations 15

# Several GB. They stay out of the usual path, so that the other tests show that nothing else needs them.
test-deep: .venv/deep/installed
	PYTHONPATH="$(CURDIR)/.venv/deep" $(BIN)/pytest -m deep

.venv/deep/installed: $(INSTALLED)
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --no-compile --upgrade --target .venv/deep \
		timm torch transformers
	touch $@

test-wheel: $(INSTALLED)
	EVOWEIGHT_TEST_WHEEL=1 $(BIN)/pytest $(addprefix tests/workflow/test_,manual.py lab_pages.py finding.py)

# Needs root. The plugin asks SLURM for its config whenever Snakemake starts, so it stays out of the usual path.
test-slurm: $(INSTALLED)
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --no-deps --upgrade --target .venv/slurm \
		snakemake-executor-plugin-slurm snakemake-executor-plugin-slurm-jobstep
	PYTHONPATH="$(CURDIR)/.venv/slurm" tests/slurm/cluster.sh $(BIN)/pytest -rP -m '$(SLURM_TESTS)'

# The lowest version goes before the locked one on the path. It needs two packages that later ones have dropped.
test-lowest-snakemake: $(INSTALLED)
	$(BIN)/python -m pip install --quiet --no-deps --upgrade --target .venv/lowest-snakemake $(LOWEST_SNAKEMAKE)
	PYTHONPATH="$(CURDIR)/.venv/lowest-snakemake" $(BIN)/pytest tests/workflow/test_plain_snakemake.py $(ARGS)

test-full: $(INSTALLED)
	$(BIN)/pytest --numprocesses 3 --dist worksteal -m 'not (slurm or deep)'

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

# Other tools, which pin their own versions of NumPy and pandas.
.venv/peers/installed: $(INSTALLED)
	$(PYTHON) -m venv .venv/peers
	.venv/peers/bin/python -m pip install --quiet aeon==1.6.0 'autogluon.tabular[lightgbm,catboost,xgboost,fastai]==1.6.3'
	touch $@

.venv/peers/faiss: .venv/deep/installed .venv/peers/installed
	$(BIN)/python -m pip install --quiet --constraint requirements.lock faiss-cpu cleanlab
	touch $@

benchmark: .venv/peers/faiss
	PYTHONPATH="$(CURDIR)/.venv/deep" $(BIN)/python -m benchmarks $(ARGS)

study: .venv/peers/faiss
	PYTHONPATH="$(CURDIR)/.venv/deep" $(BIN)/python -m benchmarks.study --out "$(STUDY)" $(ARGS)

# Needs Graphviz. The graph is of the demo.
docs: $(INSTALLED)
	$(BIN)/python docs/write_reference.py
	$(BIN)/python docs/write_figures.py
	$(BIN)/python docs/draw_words.py
	$(BIN)/snakemake --rulegraph | sed 's/, color = "[^"]*"//' | dot -Tsvg -Grankdir=LR -Granksep=0.2 > docs/dag.svg

site: $(INSTALLED)
	$(BIN)/mkdocs build --quiet

# These three need uv on the PATH.
test-lowest:
	uv venv --quiet --clear --python 3.11 .venv/lowest
	uv pip install --quiet --python .venv/lowest --resolution lowest-direct --editable '.[lab,video]'
	uv pip install --quiet --python .venv/lowest docstring-parser hypothesis 'mkdocs<2' playwright pymdown-extensions \
		pytest pytest-xdist
	.venv/lowest/bin/pytest --numprocesses 2 --dist worksteal

# The two packages without wheels are plain Python.
check-platforms:
	for platform in x86_64-manylinux_2_28 aarch64-manylinux_2_28 aarch64-apple-darwin; do \
		for python in 3.11 3.12 3.13; do \
			MACOSX_DEPLOYMENT_TARGET=14.0 uv pip compile pyproject.toml --extra video --constraint requirements.lock \
				--python-platform $$platform --python-version $$python --quiet \
				--only-binary :all: --no-binary connection-pool --no-binary stopit > /dev/null || exit 1; \
		done; \
	done

lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-annotate --no-header --quiet --output-file requirements.lock

$(INSTALLED): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14) and "evoweight needs Python 3.11, 3.12 or 3.13: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	@echo "Installing the dependencies into .venv; this takes about two minutes."
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable '.[dev,lab,video]'
	$(BIN)/python -m evoweight.support.warm_up
	touch $@
