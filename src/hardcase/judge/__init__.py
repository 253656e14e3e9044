"""Languages, builds, comparisons and verdicts."""
