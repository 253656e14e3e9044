"""Make new text inputs by editing known ones. Where an input holds many cases, single cases are edited and packed."""

import random
from collections.abc import Callable, Sequence

from hardcase.blob import Blob
from hardcase.kinds.kind import Validate
from hardcase.kinds.stdio import multi_case
from hardcase.kinds.stdio.edits import TextMutator
from hardcase.kinds.stdio.shrink import shrink
from hardcase.kinds.vocabulary import Vocabulary
from hardcase.quality.matrix import LARGE_BYTES

EDITS = 120
"""The maximum number of new inputs per round."""
_EDITABLE_BYTES = 2000


class TextEditor:
    def __init__(self, validate: Validate, inputs: Sequence[Blob]) -> None:
        self._validate = validate
        smallest = [data.text() for data in sorted(inputs, key=lambda data: data.size)[:8]]
        self._has_cases = multi_case.has_cases(smallest, self._keep_valid)
        self._corpus: list[str] = []
        self.always_kept = 2 if self._has_cases else 0

    def learn(self, inputs: Sequence[Blob], rng: random.Random) -> None:
        if not self._has_cases:
            self._corpus += [data.text() for data in inputs if data.size <= _EDITABLE_BYTES]
            return
        split = [multi_case.pieces(data.text()) for data in inputs if data.size <= LARGE_BYTES]
        drawn = [piece for pieces in split for piece in rng.sample(pieces, min(len(pieces), 4))]
        self._corpus += self._keep_valid([piece for piece in dict.fromkeys(drawn) if len(piece) <= _EDITABLE_BYTES])

    def edit(
        self, rng: random.Random, vocabulary: Vocabulary, killers: Sequence[Blob], tried: set[str], divisor: int
    ) -> list[tuple[Blob, str]]:
        if not self._corpus:
            return []
        mutator, texts = TextMutator(rng, vocabulary), []
        seeds = [data.text() for data in killers if data.size <= _EDITABLE_BYTES and not self._has_cases]
        for _ in range(3 * EDITS // (divisor if divisor > 6 or not self._has_cases else 1)):
            shorter = min(rng.choices(self._corpus, k=2), key=len)
            texts.append(mutator.edit(rng.choice(seeds) if seeds and rng.random() < 0.2 else shorter))
        fresh = [text for text in dict.fromkeys(texts) if Blob(text).digest not in tried]
        valid = self._keep_valid(fresh if self._has_cases else fresh[: 2 * EDITS // divisor])
        self._corpus += valid[::4]
        if not self._has_cases:
            return [(Blob(text), "edited") for text in valid[: EDITS // divisor]]
        singles = [*valid, *rng.sample(self._corpus, min(len(self._corpus), len(valid) // 2))]
        # Pack short cases together, so that a few long ones cannot use up a limit on the sum over all cases.
        files = multi_case.packed(sorted(dict.fromkeys(singles), key=len), self._keep_valid)
        return [(Blob(text), "packed: edited cases") for text in files[: EDITS // divisor]]

    def pack(self, inputs: Sequence[Blob]) -> list[Blob]:
        texts = sorted((data.text() for data in inputs), key=len) if self._has_cases else []
        return [Blob(text) for text in multi_case.packed(texts, self._keep_valid)]

    def shrink(self, data: Blob, first_killer: Callable[[Sequence[Blob]], Blob | None]) -> Blob:
        def first_text(texts: Sequence[str]) -> str | None:
            found = first_killer([Blob(text) for text in texts])
            return None if found is None else found.text()

        return Blob(shrink(data.text(), first_text, self._has_cases))

    def _keep_valid(self, texts: Sequence[str]) -> list[str]:
        results = self._validate([Blob(text) for text in texts])
        return [text for text, result in zip(texts, results, strict=True) if result.valid]
