"""`encoder` beside sentence-transformers, with all-MiniLM-L6-v2 on one core.

`python -m benchmarks.encoder PYTHON`

PYTHON is that of an environment with sentence-transformers, which cannot share ours: it needs an
older `tokenizers`. Neither side's loading of the model is timed.
"""

import json
import subprocess
import sys
from functools import partial

import numpy as np

from benchmarks.texts import labelled
from benchmarks.timing import table, timed
from workbench_plugins.vectorizers import Encoder

PEER = """
import json, sys, time, torch
from sentence_transformers import SentenceTransformer
torch.set_num_threads(1)
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
texts = json.load(sys.stdin)
model.encode(texts[:2])
started = time.process_time()
rows = model.encode(texts)
print(json.dumps([time.process_time() - started, rows.tolist()]))
"""


def main() -> None:
    if not sys.argv[1:]:
        sys.exit(__doc__)
    row = table(["Texts", "Ours (s)", "Peer (s)", "Times as fast", "Least cosine between them"])
    for name, size in ("subj", 200), ("ng20", 30):
        docs, model = labelled(name), Encoder()
        model.transform(docs.take([0]))
        for some in (docs.take(np.arange(size * times)) for times in (1, 10)):
            ours, rows = timed(partial(model.transform, some))
            texts = json.dumps(list(some.texts)).encode()
            theirs, others = json.loads(
                subprocess.check_output([sys.argv[1], "-c", PEER], input=texts)
            )
            cosine = np.vecdot(rows, others).min()
            row(f"{len(some):,} of {name}", ours, theirs, theirs / ours, f"{cosine:.4f}")


if __name__ == "__main__":
    main()
