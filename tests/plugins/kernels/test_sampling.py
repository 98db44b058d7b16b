import numpy as np
import pytest
from gensim.models import Word2Vec
from hypothesis import given
from hypothesis import strategies as st

from workbench_plugins.kernels.sampling import alias_table, huffman_tree, keep_chances

counts = st.lists(st.integers(1, 10_000), min_size=2, max_size=40).map(np.array)


def gensim_words(counts, attribute, **options):
    model = Word2Vec(min_count=1, vector_size=1, **options)
    model.build_vocab_from_freq({str(j): int(count) for j, count in enumerate(counts)})
    return [model.wv.get_vecattr(str(j), attribute) for j in range(len(counts))]


@given(counts, st.sampled_from([0, 1e-5, 1e-3, 0.1]))
def test_subsampling_is_gensims(counts, sample):
    expected = np.array(gensim_words(counts, "sample_int", sample=sample)) / 2**32
    assert keep_chances(counts, sample) == pytest.approx(expected, rel=1e-5)


@given(counts, st.floats(-2, 2))
def test_the_alias_table_gives_the_noise_distribution(counts, exponent):
    stay, alias = alias_table(counts, exponent)
    stay = np.minimum(stay, 1)
    chances = (stay + np.bincount(alias, 1 - stay, len(counts))) / len(counts)
    expected = counts.astype(float) ** exponent
    assert chances == pytest.approx(expected / expected.sum(), abs=1e-6)


@given(counts)
def test_the_tree_is_as_short_as_gensims(counts):
    tree = huffman_tree(counts)

    def depth(node):
        return 1 + depth(tree[node] // 2) if node < len(tree) else 0

    assert len(set(tree)) == len(tree)
    theirs = [len(code) for code in gensim_words(counts, "code", hs=1)]
    assert counts @ [depth(word) for word in range(len(counts))] == counts @ theirs
