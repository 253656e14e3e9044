"""The executor and the problem pool, on Ray.

Ray's tasks reserve the CPUs. On the driver, `dispatch` sends them, and `nodes` tracks which nodes can take them. On a
node, `judging` is the task, and `execution` is the actor that runs the programs.

A task of the `pool` forges one problem. A task of the `executor` only lends its CPU to the actor for a few seconds,
since a task costs more than many jobs do. The jobs go straight to the actor, in batches (`link`, `node_queue`).

Work changes nothing outside its node, and only its result reaches the driver, so work that is repeated counts once.
"""

from importlib.util import find_spec

from hardcase.errors import InputError

if find_spec("ray") is None:
    raise InputError("a cluster needs Ray: install hardcase with its `ray` extra")
