import pytest

from hotstate.text.names import own_command


@pytest.mark.parametrize(
    "text",
    [
        "hotstate recap",
        "cd a && /usr/bin/hotstate --json -C 'my folder' recap --chat this",
        "python -m hotstate recap",
        "sh .codex/hooks/hotstate/run recap",
        "py -3 '.claude\\hooks\\hotstate\\run.py' recap",
        "sh /x/plugins/cache/hotstate/hotstate/*/hotstate/template/run.sh recap",
        "python @(Convert-Path 'C:/a b/*/hotstate/template/run.py')[-1] recap",
        "mcp__hotstate__recap",
        "mcp__hotstate recap",
        "hotstate_recap",
    ],
)
def test_every_way_to_call_us(text):
    assert own_command(text) == "recap"


@pytest.mark.parametrize(
    "text", ["cd hotstate && make", "pytest hotstate tests", "cat hotstate/run.py", "hotstate_a.py"]
)
def test_the_name_alone_is_no_call(text):
    assert own_command(text) == ""
