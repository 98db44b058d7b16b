"""The library models and the evaluators: accuracy, CPU time and peak memory.

`python -m benchmarks.baselines`, on the official splits of TREC and of 5,000 IMDB reviews.
"""

from tempfile import TemporaryDirectory

from benchmarks.neural import measure
from benchmarks.timing import table

TFIDF = "bow:weighting=tfidf,norm=l2"
GLOVE = "pretrained:vectors=glove-6b-50-subset"
PIPELINES = [
    *((TFIDF, evaluator) for evaluator in ("svm", "logreg", "naive-bayes", "knn")),
    *((name, "svm") for name in (f"{TFIDF},analyzer=char", "nb-bow", "lsa", "lda", "fasttext")),
    (GLOVE, "svm"),
    (f"concat:parts=({TFIDF})+({GLOVE})", "svm"),
    (GLOVE, "wmd"),
    ("encoder", "svm"),
]
REVIEWS = {"wmd": 200, "encoder": 1000, "fasttext": 1000}


def main() -> None:
    row = table(["Vectorizer", "Evaluator", "TREC: %", "s", "MB", "Reviews", "IMDB: %", "s", "MB"])
    with TemporaryDirectory() as home:
        for pipeline in PIPELINES:
            reviews = min(REVIEWS.get(spec, 5000) for spec in pipeline)
            short = measure(home, "trec", *pipeline, "official")
            long = measure(home, "imdb", *pipeline, f"official:sample={reviews}")
            cells = [(f"{m.accuracy:.1f}", m.seconds, m.megabytes) for m in (short, long)]
            row(*(f"`{spec}`" for spec in pipeline), *cells[0], f"{reviews:,}", *cells[1])


if __name__ == "__main__":
    main()
