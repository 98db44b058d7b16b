"""Two scikit-learn estimators as plugins: `workbench run -d mr -v nmf -e forest`."""

from workbench.api import SklearnEvaluator, SklearnVectorizer, hookimpl, option


class Nmf(SklearnVectorizer):
    """A non-negative factorisation of TF-IDF."""

    name = "nmf"
    reads = "counts"
    topics: int = option(20, "How many factors.", ge=1)

    def estimator(self):
        from sklearn.decomposition import NMF
        from sklearn.feature_extraction.text import TfidfTransformer
        from sklearn.pipeline import make_pipeline

        # With a tolerance, NMF stops by its whole batch, and a row depends on its neighbours.
        return make_pipeline(TfidfTransformer(), NMF(self.topics, tol=0, max_iter=100))


class Forest(SklearnEvaluator):
    """A random forest."""

    name = "forest"
    trees: int = option(100, "How many trees.", ge=1)

    def estimator(self):
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(self.trees)


@hookimpl
def register_vectorizers(register):
    register(Nmf)


@hookimpl
def register_evaluators(register):
    register(Forest)
