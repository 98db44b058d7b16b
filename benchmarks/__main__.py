"""Runs every benchmark, or those named, each in a process of its own: `python -m benchmarks`."""

import os
import subprocess
import sys

NAMES = (
    *("study", "embeddings", "mlp", "libraries", "formats", "loading"),
    *("commands", "export", "recommend", "app", "overhead"),
)
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}

failed = []
for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}\n", flush=True)
    if subprocess.call([sys.executable, "-m", f"benchmarks.{name}"], env=os.environ | ONE_THREAD):
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
