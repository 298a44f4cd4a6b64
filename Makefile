PYTHON ?= python3
VENV ?= .venv
RUN = $(VENV)/bin/python -m
EXPERIMENTS = amazon robustness tuning taggers genres projection noisy estimate \
	twitter crossdomain encoders cost

.PHONY: help demo test lint experiments benchmark $(EXPERIMENTS)

help: ## List the targets
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 14

$(VENV)/installed: setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(RUN) pip install --quiet --editable ".[test]"
	touch $@

$(VENV)/peers: $(VENV)/installed
	$(RUN) pip install --quiet --editable ".[benchmark]"
	touch $@

demo: $(VENV)/installed ## Run on the bundled sample, or on real corpora if SKDA_DATA holds them
	$(RUN) experiments.demo

test: $(VENV)/installed ## Run the tests
	$(RUN) pytest

lint: $(VENV)/installed ## Run ruff and mypy
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

amazon: ## Liu and Zhao's table 1, the beta curve and the default classifier
robustness: ## The default classifier where adaptation could do harm
tuning: ## Regret of each way to tune without target labels
taggers: ## The default tagger on tweets, biomedical text and technology news
genres: ## Liu and Zhao's table 2 on three genres of GUM
projection: ## Yu and Zhao's ladder into Spanish, Dutch and Chinese
noisy: $(VENV)/peers ## Denoising real distant labels, beside cleanlab
estimate: ## Error of the label-free accuracy estimate
twitter: ## Gui et al.'s adversarial tagger on tweets and chat, with its ablation
crossdomain: ## Jia et al.'s tagger on biomedical text and technology news
encoders: ## The pretrained encoders, each beside itself without adaptation
cost: ## Each method's accuracy against its time to fit and to predict
$(EXPERIMENTS): $(VENV)/installed
	$(RUN) experiments.$@

experiments: $(EXPERIMENTS) ## All of the tables above

benchmark: $(VENV)/peers ## Speed beside each peer; ONLY="crf brown" picks some
	$(RUN) experiments.benchmarks $(ONLY)
