import pytest

from hardcase.errors import InputError
from hardcase.llm.options import ModelOptions
from hardcase.llm.protocol import Message, Request

REQUEST = Request("a", (Message("user", "hi\udc80"),))
PLAIN = {"model": "m", "messages": [{"role": "user", "content": "hi?"}]}


def test_only_what_is_set_is_sent():
    assert ModelOptions("m").body(REQUEST) == PLAIN
    body = ModelOptions("m", 0.0, 9, {"top_k": 2}).body(REQUEST)
    assert body == {**PLAIN, "temperature": 0.0, "max_tokens": 9, "top_k": 2}


def test_the_newer_name_of_the_token_limit_replaces_the_older():
    extra = {"max_completion_tokens": 5}
    assert ModelOptions("m", max_tokens=9, extra_body=extra).body(REQUEST) == PLAIN | extra


def test_streaming_is_refused():
    with pytest.raises(InputError, match="stream"):
        ModelOptions("m", extra_body={"stream": True})
