"""Forge suites for the problems of TrickyBugs, and judge on them the wrong programs that AtCoder accepted."""
