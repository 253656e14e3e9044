"""From a model's completion to a number: the code in it, its verdicts, and the reward's shape."""
