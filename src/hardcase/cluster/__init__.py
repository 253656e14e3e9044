"""The executor and the problem pool, on Ray.

driver                       a node
  dispatch  -- a request ->    judging     a Ray task for each request, which books one CPU
  roster                       execution   one actor, with a warm sandbox pinned to each core that it uses

Ray places the judging tasks, moves their data, and runs again those that are lost with a node. A judging task changes
nothing outside its node, and only its result reaches the driver, so work that is done again counts once.
"""

from importlib.util import find_spec

from hardcase.errors import InputError

if find_spec("ray") is None:
    raise InputError("a cluster needs Ray: install hardcase with its `ray` extra")
