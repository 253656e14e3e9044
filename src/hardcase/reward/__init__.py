"""Reward shapes and trainer adapters."""
