"""How good the forged suites are, beside the data sets' own tests."""
