"""Rewards and verdicts over HTTP."""
