"""The held-out split, the kill matrix, rates and selection."""
