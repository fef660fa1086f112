"""Measures the operator on a real control plane. See docs/benchmarks.md."""
