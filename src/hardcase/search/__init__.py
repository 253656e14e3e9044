"""Finding faults and killing inputs without a model."""
