"""Forge, measure and serve test suites for programming problems."""
