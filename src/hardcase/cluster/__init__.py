"""The executor and the problem pool, on Ray."""
