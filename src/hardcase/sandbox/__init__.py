"""Run one process, contained and measured. Knows nothing of problems."""
