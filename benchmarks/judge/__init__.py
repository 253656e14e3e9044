"""What judging costs, each figure beside its baseline in the same run."""
