"""Run an agent on the replies that there are."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future

from hardcase.agents.desk import Desk, Waiting
from hardcase.judge.tasks import Executor, Task
from hardcase.llm.protocol import Model
from hardcase.problem import Problem


def replay(models: Sequence[Model], problem: Problem, agent: Callable[[Desk], object]):
    """What the agent returns, or None while it waits for a reply that none of the models has."""
    replies = {}
    while True:
        desk = Desk(problem, replies)
        try:
            return agent(desk)
        except Waiting:
            for question in desk.open.values():
                reply = next(filter(None, (model.ask(question.request) for model in models)), None)
                if reply is None:
                    return None
                replies[reply.id] = reply


class Remembering:
    """An executor that does each task once. The plants of one program share their model-written cases."""

    def __init__(self, executor: Executor) -> None:
        self._executor, self.jobs = executor, executor.jobs
        self._done: dict[Task, Future] = {}

    def submit(self, task: Task) -> Future:
        if task not in self._done:
            self._done[task] = self._executor.submit(task)
        return self._done[task]
