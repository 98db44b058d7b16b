import pytest

from workbench.testing import check_plugin


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bow2bow", "dae", "drnnlm", "rnnlm", "skip-thought"])
def test_it_keeps_the_plugin_contract(run, name):
    check_plugin(name)
