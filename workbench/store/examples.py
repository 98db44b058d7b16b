"""Ten useful queries, for the app's console and for docs/sql.md.

They keep to what an old `sqlite3` shell has: no `->>`, window functions or `sqrt`.
"""

from dataclasses import dataclass
from inspect import cleandoc


@dataclass(frozen=True)
class Example:
    title: str
    sql: str


_QUERIES = {
    "The best run on each data set": """
        SELECT dataset, metric, round(max(score), 4) AS score, vectorizer, evaluator, run_id
        FROM results
        WHERE NOT leaky
        GROUP BY dataset, metric, protocol
        ORDER BY dataset;
    """,
    "Each vectorizer against bow, on the same test rows": """
        SELECT a.dataset, a.vectorizer, a.evaluator, a.metric,
               round(100 * (x.score - y.score), 1) AS points_over_bow,
               max(y.finished_at) AS latest_bow
        FROM runs a
        JOIN runs b USING (test_key, preprocessor, evaluator, protocol, metric, seed)
        JOIN results x ON x.run_id = a.run_id
        JOIN results y ON y.run_id = b.run_id
        WHERE b.vectorizer = 'bow' AND a.vectorizer != 'bow'
        GROUP BY a.run_id
        ORDER BY a.dataset, points_over_bow DESC;
    """,
    "Runs that nothing beats on both score and time": """
        WITH costed AS (
            SELECT *, fit_seconds + transform_seconds + classify_seconds AS seconds
            FROM results WHERE NOT leaky
        )
        SELECT dataset, vectorizer, evaluator, round(score, 4) AS score,
               round(seconds, 2) AS seconds_a_fold, peak_mb
        FROM costed a
        WHERE NOT EXISTS (
            SELECT 1 FROM costed b
            WHERE b.dataset = a.dataset AND b.protocol = a.protocol AND b.metric = a.metric
              AND b.score > a.score AND b.seconds <= a.seconds
        )
        ORDER BY dataset, seconds;
    """,
    "What an option does: bow's weighting": """
        SELECT r.dataset, r.metric, json_extract(options, '$.vectorizer.weighting') AS weighting,
               round(avg(score), 4) AS mean_score, count(*) AS runs
        FROM results r JOIN runs USING (run_id)
        WHERE (r.vectorizer = 'bow' OR r.vectorizer LIKE 'bow:%') AND NOT r.leaky
        GROUP BY r.dataset, r.metric, weighting
        ORDER BY r.dataset, mean_score DESC;
    """,
    "The learning curve of the latest run that has one": """
        SELECT epoch, round(avg(loss), 4) AS loss, round(avg(validation_score), 4) AS validation,
               round(avg(accuracy), 4) AS test_accuracy, count(*) AS folds
        FROM epochs
        WHERE run_id = (SELECT run_id FROM results WHERE run_id IN (SELECT run_id FROM epochs)
                        ORDER BY finished_at DESC LIMIT 1)
        GROUP BY epoch;
    """,
    "The weakest classes of the latest run": """
        SELECT class, support, round(precision, 3) AS precision, round(recall, 3) AS recall,
               round(f1, 3) AS f1
        FROM class_scores
        WHERE run_id = (SELECT run_id FROM results ORDER BY finished_at DESC LIMIT 1)
        ORDER BY f1
        LIMIT 10;
    """,
    "The latest run's most confident mistakes": """
        SELECT document, label, predicted, probability
        FROM predictions
        WHERE run_id = (SELECT run_id FROM results ORDER BY finished_at DESC LIMIT 1)
          AND label != predicted
        ORDER BY probability DESC
        LIMIT 20;
    """,
    "Unknown words and empty rows": """
        SELECT dataset, preprocessor, vectorizer, max(n_features) AS features,
               round(100 * avg(unknown_share), 1) AS unknown_percent, sum(n_empty) AS empty_rows
        FROM folds JOIN results USING (run_id)
        GROUP BY run_id
        ORDER BY unknown_percent DESC;
    """,
    "The same specs, before and after a change of code": """
        SELECT dataset, vectorizer, evaluator, version, round(score, 4) AS score, finished_at
        FROM results a
        WHERE EXISTS (
            SELECT 1 FROM results b
            WHERE b.dataset = a.dataset AND b.preprocessor = a.preprocessor
              AND b.vectorizer = a.vectorizer AND b.evaluator = a.evaluator
              AND b.protocol = a.protocol AND b.seed = a.seed AND b.version != a.version
        )
        ORDER BY dataset, vectorizer, evaluator, finished_at;
    """,
    "What is unfinished, and what failed": """
        SELECT run_id, status, folds_done || '/' || n_folds AS folds, dataset, vectorizer, error
        FROM runs
        WHERE status != 'done'
        ORDER BY queued_at DESC;
    """,
}

EXAMPLES = tuple(Example(title, cleandoc(sql)) for title, sql in _QUERIES.items())
