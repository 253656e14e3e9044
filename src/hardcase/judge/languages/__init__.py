"""One module for each family of languages. `table.py` lists them."""

from hardcase.judge.languages.names import language_named, language_of_file

__all__ = ["language_named", "language_of_file"]
