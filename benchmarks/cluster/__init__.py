"""Benchmarks on Ray, and the cluster that they and the tests run on."""
