"""The model-written replies that the benchmarks replay. None was edited.

The model saw only the requests, and ran no code. Token counts are those of the SmolLM2 tokenizer. The near-correct
programs are altered from solutions in CodeContests (DeepMind, CC BY 4.0) and Code4Bench (doi 10.5281/zenodo.2582968),
DebugBench (Apache 2.0), HumanEval (MIT) and TrickyBugs (MIT).
"""

import warnings
from dataclasses import dataclass
from pathlib import Path

from hardcase.llm.protocol import Model, Reply, Request
from hardcase.llm.reply_files import ReplyFiles


@dataclass(frozen=True)
class _Stored:
    replies: ReplyFiles
    otherwise: Model | None

    def ask(self, request: Request) -> Reply | None:
        return self.replies.get(request.id) or (self.otherwise.ask(request) if self.otherwise else None)


def reply_files() -> list[Path]:
    return sorted(Path(__file__).resolve().parent.glob("replies*.jsonl"))


def stored_model(otherwise: Model | None = None) -> Model:
    return _Stored(ReplyFiles(reply_files(), warnings.warn), otherwise)
