"""Accuracy, time and memory, beside the peers. docs/benchmarks.md says how to run them."""
