"""Benchmarks. `make bench-NAME` runs one, and stores its figures in `results/`."""
