-- Tables are the writer's own and may change between versions. The views are for users.

CREATE TABLE run (
    run_id TEXT PRIMARY KEY,
    dataset TEXT NOT NULL,
    source_dataset TEXT,
    preprocessor TEXT NOT NULL,
    vectorizer TEXT NOT NULL,
    evaluator TEXT NOT NULL,
    protocol TEXT NOT NULL,
    metric TEXT NOT NULL,
    seed INTEGER NOT NULL,
    leaky INTEGER NOT NULL,
    version TEXT NOT NULL,
    data_key TEXT NOT NULL,
    test_key TEXT NOT NULL,
    n_documents INTEGER NOT NULL,
    n_classes INTEGER NOT NULL,
    n_folds INTEGER NOT NULL,
    majority REAL NOT NULL,
    cost REAL NOT NULL,
    status TEXT NOT NULL DEFAULT 'queued',
    error TEXT,
    site_id TEXT,
    attempt TEXT,
    priority INTEGER NOT NULL DEFAULT 0,
    folds_done INTEGER NOT NULL DEFAULT 0,
    queued_at TEXT,
    started_at TEXT,
    finished_at TEXT,
    score REAL,
    score_std REAL,
    accuracy REAL,
    accuracy_std REAL,
    macro_f1 REAL,
    balanced_accuracy REAL,
    pr_auc REAL,
    preprocess_seconds REAL,
    fit_seconds REAL,
    transform_seconds REAL,
    classify_seconds REAL,
    peak_mb REAL
);
CREATE INDEX run_by_status ON run (status, site_id);
CREATE INDEX run_by_end ON run (finished_at);

-- Bulky JSON stands apart, so that listing runs and folds reads few pages.
CREATE TABLE run_detail (
    run_id TEXT PRIMARY KEY REFERENCES run ON DELETE CASCADE,
    plan TEXT NOT NULL,
    options TEXT NOT NULL,
    classes TEXT NOT NULL,
    dropped TEXT NOT NULL,
    notes TEXT NOT NULL,
    provenance TEXT NOT NULL
);

CREATE TABLE fold (
    run_id TEXT NOT NULL REFERENCES run ON DELETE CASCADE,
    fold INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'queued',
    stage TEXT,
    progress REAL,
    worker TEXT,
    peak_mb REAL,
    started_at TEXT,
    finished_at TEXT,
    n_train INTEGER,
    n_test INTEGER,
    n_features INTEGER,
    unknown_share REAL,
    n_empty INTEGER,
    accuracy REAL,
    macro_f1 REAL,
    balanced_accuracy REAL,
    pr_auc REAL,
    preprocess_seconds REAL,
    fit_seconds REAL,
    transform_seconds REAL,
    classify_seconds REAL,
    recorded TEXT,
    warnings TEXT,
    PRIMARY KEY (run_id, fold)
);
CREATE INDEX fold_running ON fold (run_id) WHERE status = 'running';

CREATE TABLE outcome (
    run_id TEXT NOT NULL REFERENCES run ON DELETE CASCADE,
    fold INTEGER NOT NULL,
    confusion TEXT NOT NULL,    -- [true class, predicted class, documents] for each cell in use
    predictions TEXT NOT NULL,  -- [row, true class, predicted class, its probability]
    PRIMARY KEY (run_id, fold)
);

CREATE TABLE epoch (
    run_id TEXT NOT NULL REFERENCES run ON DELETE CASCADE,
    fold INTEGER NOT NULL,
    kind TEXT NOT NULL,
    component TEXT NOT NULL,
    epoch INTEGER NOT NULL,
    seconds REAL NOT NULL,
    accuracy REAL,
    macro_f1 REAL,
    validation_score REAL,
    loss REAL,
    extra TEXT NOT NULL,
    PRIMARY KEY (run_id, fold, kind, component, epoch)
) WITHOUT ROWID;

CREATE TABLE study (name TEXT PRIMARY KEY, definition TEXT NOT NULL, queued_at TEXT NOT NULL);

CREATE TABLE study_run (
    study TEXT NOT NULL REFERENCES study ON DELETE CASCADE,
    run_id TEXT NOT NULL REFERENCES run ON DELETE CASCADE,
    part TEXT NOT NULL,
    label TEXT NOT NULL,
    UNIQUE (study, run_id, part, label)
);
CREATE INDEX study_run_by_run ON study_run (run_id);

CREATE TABLE site (
    site_id TEXT PRIMARY KEY,
    description TEXT NOT NULL,
    workers INTEGER,
    paused INTEGER NOT NULL DEFAULT 0
);

-- Messages that are applied but whose files may still be in the inbox.
CREATE TABLE applied (name TEXT PRIMARY KEY) WITHOUT ROWID;

-- One row: the lease's generation, and a count of the changes that a scheduler must look at.
CREATE TABLE state (generation INTEGER NOT NULL, revision INTEGER NOT NULL);
INSERT INTO state VALUES (0, 0);

CREATE VIEW runs AS
SELECT run_id, dataset, source_dataset, preprocessor, vectorizer, evaluator, protocol, metric,
       seed, leaky, status, error, n_folds, folds_done, queued_at, started_at, finished_at,
       version, data_key, test_key, options, dropped, notes, provenance
FROM run JOIN run_detail USING (run_id);

CREATE VIEW results AS
SELECT run_id, dataset, source_dataset, preprocessor, vectorizer, evaluator, protocol, metric,
       seed, leaky, n_documents, n_classes, n_folds, score, score_std, accuracy, accuracy_std,
       macro_f1, balanced_accuracy, pr_auc, majority, preprocess_seconds, fit_seconds,
       transform_seconds, classify_seconds, peak_mb, version, finished_at
FROM run WHERE status = 'done';

CREATE VIEW folds AS
SELECT run_id, fold, n_train, n_test, n_features, unknown_share, n_empty, accuracy, macro_f1,
       balanced_accuracy, pr_auc, preprocess_seconds, fit_seconds, transform_seconds,
       classify_seconds, peak_mb, worker, started_at, finished_at, recorded, warnings
FROM fold WHERE status = 'done';

CREATE VIEW epochs AS
SELECT run_id, fold, epoch, accuracy, macro_f1, validation_score, loss, seconds, extra
FROM epoch WHERE kind = 'evaluator';

CREATE VIEW vectorizer_epochs AS
SELECT run_id, fold, component AS vectorizer, epoch, loss, seconds, extra
FROM epoch WHERE kind = 'vectorizer';

CREATE VIEW confusion AS
SELECT run_id,
       json_extract(classes, '$[' || json_extract(value, '$[0]') || ']') AS label,
       json_extract(classes, '$[' || json_extract(value, '$[1]') || ']') AS predicted,
       sum(json_extract(value, '$[2]')) AS documents
FROM run_detail JOIN outcome USING (run_id), json_each(outcome.confusion)
GROUP BY run_id, label, predicted;

-- Not built on `confusion`: SQLite would not pass a run_id on to it, and would read every run.
CREATE VIEW class_scores AS
SELECT run_id, class, support, 1.0 * hits / called AS precision, 1.0 * hits / support AS recall,
       2.0 * hits / (support + called) AS f1
FROM (
    SELECT run_id,
           json_extract(classes, '$[' || iif(is_true, label, predicted) || ']') AS class,
           sum(documents * is_true) AS support,
           sum(documents * (1 - is_true)) AS called,
           sum(documents * is_true * (label = predicted)) AS hits
    FROM (
        SELECT run_id, classes, json_extract(value, '$[0]') AS label,
               json_extract(value, '$[1]') AS predicted, json_extract(value, '$[2]') AS documents
        FROM run_detail JOIN outcome USING (run_id), json_each(outcome.confusion)
    ), (SELECT 1 AS is_true UNION ALL SELECT 0)
    GROUP BY run_id, class
);

CREATE VIEW predictions AS
SELECT run_id, fold, json_extract(value, '$[0]') AS document,
       json_extract(classes, '$[' || json_extract(value, '$[1]') || ']') AS label,
       json_extract(classes, '$[' || json_extract(value, '$[2]') || ']') AS predicted,
       json_extract(value, '$[3]') AS probability
FROM run_detail JOIN outcome USING (run_id), json_each(outcome.predictions);

CREATE VIEW studies AS SELECT study, run_id, part, label FROM study_run;
