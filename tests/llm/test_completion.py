import pytest
from scripted_server import completion

from hardcase.llm.completion import error_text, reply_from
from hardcase.llm.protocol import Reply


@pytest.mark.parametrize(
    ("sent", "text"),
    [
        (completion("answer", reasoning="hmm"), "answer"),
        (completion("answer", reasoning_content="hmm"), "answer"),
        (completion("<think>hmm</think>\n\nanswer"), "answer"),
        (completion("```cpp\ndraft\n```</think>answer"), "answer"),
        (completion("<think>I end with </think>, so</think>answer"), "answer"),
        (completion("\n<think>```cpp\ndraft\n```"), ""),
        (completion('puts("<think>");'), 'puts("<think>");'),
        (completion(None, reasoning="hmm"), ""),
        (completion([{"type": "thinking", "thinking": "hmm"}, {"type": "text", "text": "answer"}]), "answer"),
        (completion("é😀\ud83d"), "é😀?"),
    ],
)
def test_the_text_is_what_follows_the_thinking(sent, text):
    reply = reply_from("a", sent)
    assert (reply.text, reply.error, reply.cut_off) == (text, "", False)


def test_a_cut_off_reply_is_marked_and_still_costs_tokens():
    assert reply_from("a", completion("int m", "length")) == Reply("a", "int m", True, "", 10, 2, "scripted")


def test_a_reply_that_the_server_stopped_is_an_error():
    reply = reply_from("a", completion("int m", "content_filter"))
    assert not reply.text and "content_filter" in reply.error


@pytest.mark.parametrize("usage", [{}, {"usage": None}, {"usage": {"prompt_tokens": None}}])
def test_usage_may_be_missing(usage):
    assert reply_from("a", {"choices": [{"message": {"content": "x"}}], **usage}) == Reply("a", "x")


@pytest.mark.parametrize("sent", [None, [], "text", {"choices": []}, {"choices": [{"message": None}]}])
def test_what_is_no_completion_is_an_error(sent):
    assert "no chat completion" in reply_from("a", sent).error


@pytest.mark.parametrize(
    "error",
    ["too\nlong", {"error": {"message": "too long"}}, {"detail": "too long"}, {"error": None, "message": "too long"}],
)
def test_the_words_of_an_error_are_found(error):
    assert error_text(error) == "too long"


@pytest.mark.parametrize("count", [12, 12.0, "12"])
def test_tokens_count_however_a_table_tool_wrote_them(count):
    assert reply_from("a", completion("x", prompt_tokens=count)).prompt_tokens == 12
