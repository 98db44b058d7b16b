import pytest

from workbench.client import Client
from workbench.client.estimates import planned_time
from workbench.experiment.study import Study
from workbench.store.reader import Reader
from workbench.store.records import Timing

PLUGIN = """
from workbench.api import Vectorizer, hookimpl, option

class Slow(Vectorizer):
    name = "slow"
    epochs: int = 1
    pooling: int = option(0, transform_only=True)

    def guess_seconds(self, n_documents, n_tokens):
        return 100.0 * self.epochs, 0.0

@hookimpl
def register_vectorizers(register):
    register(Slow)
"""


def test_guesses_follow_options_share_fits_and_yield_to_timings(workspace, tmp_path, monkeypatch):
    (workspace.plugins / "slow.py").write_text(PLUGIN)
    data = tmp_path / "rows.csv"
    data.write_text("text,label\n" + "".join(f"word {i},{'ab'[i % 2]}\n" for i in range(40)))

    with Client() as client:

        def estimate(*vectorizers):
            study = Study.grid([str(data)], vectorizers, protocols=["cv:folds=2"])
            return planned_time(client, client.plan(study))

        cold = estimate("slow")
        assert cold.seconds == pytest.approx(200, abs=1) and cold.guessed
        assert estimate("slow:epochs=3").seconds == pytest.approx(600, abs=1)
        assert estimate("slow", "slow:pooling=1").seconds == pytest.approx(200, abs=1)

        took = Timing("slow", "mlp", [100, 0, 0], (1000, 0, 0))
        monkeypatch.setattr(Reader, "timings", lambda self, limit: [took])
        warm = estimate("slow")
        assert warm.seconds == pytest.approx(2000, abs=1) and not warm.guessed
        assert 3000 < estimate("slow:epochs=3").seconds <= 6001
