from collections.abc import Sequence
from typing import Literal

import pytest

from workbench.api import InputError, Vectorizer, option
from workbench.api.component import Context, declared_options


class Sample(Vectorizer):
    name = "sample"
    scale: float = 1.0
    size: int = option(5, "How many.", ge=1)
    mode: Literal["fast", "exact"] | None = None
    widths: Sequence[int] = (1, 2)
    mean_: float


def test_fields_are_options_and_state_is_not():
    assert list(declared_options(Sample)) == ["scale", "size", "mode", "widths"]
    assert repr(Sample(scale=2, mode="fast")) == "Sample(scale=2.0, mode='fast')"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"sise": 3}, 'Did you mean "size"'),
        ({"size": 0}, "at least 1"),
        ({"size": 1.5}, "whole number"),
        ({"size": True}, "whole number"),
        ({"scale": float("nan")}, "finite"),
        ({"mode": "exakt"}, 'Did you mean "exact"'),
        ({"widths": [1, "x"]}, "whole number"),
    ],
)
def test_bad_values_name_the_cause(values, message):
    with pytest.raises(InputError, match=message):
        Sample(**values)


def test_a_new_default_keeps_the_help_and_bounds():
    class Larger(Sample):
        size = 50

    size = declared_options(Larger)["size"]
    assert (size.default, size.help, size.ge) == (50, "How many.", 1)


def test_a_component_keeps_the_seed_of_the_run_that_made_it():
    with Context(seed=7).active():
        made = Sample()
    assert (made.seed, Sample().seed) == (7, 0)


def test_a_choice_that_a_spec_could_not_tell_from_none_is_refused():
    class Unclear(Vectorizer):
        norm: Literal["none", "l2"] | None = None

    with pytest.raises(TypeError, match="norm=none would mean both"):
        declared_options(Unclear)
