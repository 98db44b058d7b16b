import numpy as np

from workbench_plugins.neural.batches import PADDING, Noise, buckets, windows
from workbench_plugins.neural.spans import Spans


def test_buckets_hold_each_row_once_with_little_padding(rng):
    lengths = rng.integers(1, 100, 1000)
    batches = buckets(lengths, 32, rng)
    assert sorted(np.concatenate(batches)) == list(range(1000))
    assert sum(len(batch) * lengths[batch].max() for batch in batches) < 1.05 * lengths.sum()


def test_windows_pair_each_word_with_the_one_before(documents):
    docs = documents([" ".join(f"{size}-{i}" for i in range(size)) for size in (3, 40, 0, 16, 17)])
    pairs = [[] for _ in docs]
    for window in windows(docs.ids, Spans.documents(docs)):
        for row, words in zip(window.rows, window.words.tolist(), strict=True):
            pairs[row] += [(words[i], word) for i, word in enumerate(words[1:]) if word != PADDING]
    for found, ids in zip(pairs, np.split(docs.ids, docs.offsets[1:-1]), strict=True):
        assert found == list(zip([PADDING, *ids], ids, strict=False))


def test_noise_follows_the_counts_to_the_power_of_three_quarters(rng):
    words, log_expected = Noise(np.array([81, 16, 1]), 36_000).draw(rng)
    expected = np.array([27_000, 8_000, 1_000])
    np.testing.assert_allclose(np.bincount(words), expected, rtol=0.1)
    np.testing.assert_allclose(np.exp(log_expected), expected[words], rtol=1e-5)
