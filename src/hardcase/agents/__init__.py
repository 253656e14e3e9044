"""What needs a model. The prompts are text files in `prompts/`."""
