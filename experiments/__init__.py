"""The papers' tables and the speed benchmarks, run by make targets."""
