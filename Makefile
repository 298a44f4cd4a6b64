PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
VENV ?= .venv
WORKERS ?= 2
RUN = $(VENV)/bin/python -m
INSTALL = $(RUN) pip install --quiet $(CONSTRAINTS) --editable
EXPERIMENTS = amazon robustness ablation hard_cases review_shifts \
	tuning taggers documents segmentation genres projection noisy estimate labeling intervals \
	density vote twitter crossdomain bilstms masked_lm encoders export frozen_taggers frozen_classifiers \
	privacy cost decoding

.PHONY: help demo test lint docs package oldest experiments benchmark $(EXPERIMENTS)

help: ## List the targets
	@sed -n 's/^\([a-z_]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 16

$(VENV)/installed: setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) .
	touch $@

$(VENV)/extras: $(VENV)/installed
	$(INSTALL) ".[test]"
	touch $@

$(VENV)/peers: $(VENV)/extras
	$(INSTALL) ".[benchmark]"
	touch $@

demo: $(VENV)/installed ## Run on the bundled sample, and on real corpora if SKDA_DATA holds them
	$(RUN) experiments.demo

test: $(VENV)/extras ## Run the tests, and every example in the manual; ONLY=tests/io picks some
	$(RUN) pytest --numprocesses $(WORKERS) --dist worksteal $(ONLY)

lint: $(VENV)/extras ## Run ruff and mypy
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

docs: $(VENV)/extras ## Build the manual and the API reference as build/docs/index.html
	$(RUN) sphinx --quiet --fail-on-warning --fresh-env --conf-dir docs . build/docs

package: ## Install a wheel and a git URL into clean environments, and try each extra
	PYTHON=$(PYTHON) .ci/package

oldest: ## Run the tests on the oldest declared version of each dependency but torch
	mkdir -p $(VENV)-oldest
	sed -n '/torch/d; s/^  *\([a-z-]*\).*>=/\1==/p' setup.cfg > $(VENV)-oldest/constraints
	$(MAKE) test VENV=$(VENV)-oldest CONSTRAINTS="--constraint $(VENV)-oldest/constraints"

amazon: ## Liu and Zhao's table 1, the beta curve and the default classifier
robustness: ## The default classifier on intent, spam, abuse, topic and sentiment tasks
ablation: ## Each of its mechanisms, judged with one family of tasks left out at a time
hard_cases: ## It with repeats, rare classes, several sources, target labels and several labels
review_shifts: ## It on reviews with a skewed mix, a small pool or single sentences
tuning: ## Regret of each way to tune without target labels
taggers: ## The default tagger's scorecard, and its scores beside published ones
documents: ## Entities from annotation exports, word lists and a teacher
segmentation: ## Words from raw Thai, Japanese, Chinese and Hindi
genres: ## Liu and Zhao's table 2 on three genres of GUM
projection: ## Yu and Zhao's ladder into Spanish, Dutch and Chinese, and five more languages
noisy: $(VENV)/peers ## Denoising real distant labels, beside cleanlab
decoding: $(VENV)/peers ## Libraries that name an encoding, on ordinary files
estimate: ## Error and coverage of the label-free estimates
intervals: ## Coverage of the intervals from a labelled sample
density: ## What Liu and Zhao's density ratio adds to S-MCL
vote: ## What Yu and Zhao's vote adds to projection with clusters
labeling: ## Score against the number of target labels, chosen and random
twitter: ## What Gui et al.'s adversary and autoencoder add, and a language model; SIZE=full for all the data
crossdomain: ## What Jia et al.'s language models add; SIZE=full likewise
bilstms: ## Both BiLSTMs as they come, with and without their raw-text losses, beside make_tagger
masked_lm: ## What masked-language training adds to a small encoder; MODEL names another
encoders: ## The pretrained encoders, each beside itself without adaptation
export: ## A fine-tuned tagger on torch, and on onnxruntime in float32 and int8
frozen_taggers: ## make_tagger(encoder=...) with few labels, on benchmarks and in a new language
frozen_classifiers: ## make_classifier(encoder=...) on the scorecard and on Amazon reviews
privacy: ## What keeping rare text out of model files costs the default tagger
cost: ## Each method's accuracy against its time to fit and to predict
$(EXPERIMENTS): $(VENV)/extras
	$(RUN) experiments.$@

experiments: $(EXPERIMENTS) ## All of the tables above; JOBS=2 or DASK_SCHEDULER_ADDRESS shares the work

benchmark: $(VENV)/peers ## Speed beside each peer; ONLY="crf brown" picks some
	$(RUN) experiments.benchmarks $(ONLY)
