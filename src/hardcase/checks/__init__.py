"""Validation, answers, probes and screening."""
