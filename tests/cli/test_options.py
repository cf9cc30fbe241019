import pytest

from rlbook.cli.options import make_config


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        *[(word, False) for word in ("false", "False", "FALSE", "no")],
        ("True", True),
        ("None", None),
        (".5", 0.5),
        ("1_000", 1000),
        ("(3,4)", [3, 4]),
        ("{'a': False}", {"a": False}),
        ("8x8", "8x8"),
        ('"no"', "no"),
    ],
)
def test_an_environments_option_is_read_as_python_or_json_writes_it(typed, value):
    got = make_config("dqn", None, False, [f"env_options.x={typed}"]).env_options["x"]
    assert (got, type(got)) == (value, type(value))


@pytest.mark.parametrize(
    ("algorithm", "name", "typed", "value"),
    [
        *[("dqn", "hidden", one, (64,)) for one in ("(64,)", "[64]", "[64,]", "64,")],
        *[("dqn", "hidden", two, (64, 32)) for two in ("64,32", "(64, 32)", "64x32", "64 32")],
        ("dqn", "hidden", "64", 64),
        ("sarsa", "bins", "6,6,12,12", (6, 6, 12, 12)),
        ("sarsa", "ranges", "[(-1.2,.6),(0,1)]", ((-1.2, 0.6), (0, 1))),
        ("ppo", "initial_bias", "(0,1)", (0, 1)),
    ],
)
def test_tuples_mean_what_they_do_in_python(algorithm, name, typed, value):
    assert getattr(make_config(algorithm, None, False, [f"{name}={typed}"]), name) == value
