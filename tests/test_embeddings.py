import numpy as np
import pandas as pd
import pytest
import scenes
import torch

from benchmarks.as_written import padded_loss
from ufz_core.embeddings import block2vec, lda, tfidf
from ufz_core.embeddings.baselines import baselines_of
from ufz_core.embeddings.lstm import Block2vec
from ufz_core.embeddings.word2vec import parcel_means, train
from ufz_core.settings import Block2vecSettings, Word2VecSettings
from ufz_core.vectors import as_embedding, as_matrix, most_similar

POIS = scenes.pois(*[(0, 0, word, parcel) for word, parcel in ["xa", "xa", "ya", "yb"]])


def test_tfidf():
    expected = [[2 / 3 * (1 + np.log(2)), 1 / 3], [0, 1]]
    assert as_matrix(tfidf.embed(POIS)) == pytest.approx(np.array(expected))


def test_a_parcel_is_the_mean_of_its_types_from_each_corpus():
    first = pd.DataFrame({"word": ["x", "y"], "vector": [[3, 0], [0, 3]]})
    second = pd.DataFrame({"word": ["y"], "vector": [[6]]})
    means = parcel_means(POIS, [first, second], settings=Word2VecSettings())
    assert as_matrix(means).tolist() == [[2, 1, 2], [0, 3, 6]]
    sparse = parcel_means(POIS, [first], settings=Word2VecSettings(min_pois=3))
    assert sparse.parcel_id.tolist() == ["a"]


def test_types_that_keep_company_get_like_vectors_and_a_seed_repeats():
    rng = np.random.default_rng(0)
    corpus = pd.DataFrame({"words": [rng.choice(list(w), 20) for w in ["abc", "xyz"] * 200]})
    first, again = (train(corpus, settings=Word2VecSettings(epochs=20), seed=1) for _ in range(2))
    assert (as_matrix(first) == as_matrix(again)).all()
    nearest = most_similar(first.rename(columns={"word": "parcel_id"}), count=2)
    assert (nearest.parcel_id.isin(list("abc")) == nearest.other_id.isin(list("abc"))).all()


def test_similarity_is_the_cosine():
    similar = most_similar(as_embedding(list("abc"), np.array([[1, 0], [3, 4], [-1, 0]])), count=1)
    assert similar.other_id.tolist() == ["b", "a", "b"]
    assert similar.similarity.tolist() == pytest.approx([0.6, 0.6, -0.6])


def test_lda_separates_two_kinds_of_parcel():
    kinds = {f"{n:02}": "abc" if n < 10 else "xyz" for n in range(20)}
    pois = scenes.pois(*[(0, 0, word, p) for p, words in kinds.items() for word in words * 5])
    topic = as_matrix(lda.embed(pois, topics=2).table).argmax(axis=1)
    assert len(set(topic[:10])) == len(set(topic[10:])) == 1 and topic[0] != topic[10]


@pytest.fixture
def sequences():
    rng = np.random.default_rng(0)
    words = [rng.choice(list("abcdefg"), n) for n in rng.integers(1, 40, 30)]
    context = [rng.choice(30, 4, replace=False).astype(str) for _ in words]
    return pd.DataFrame(
        {"parcel_id": np.arange(30).astype(str), "words": words, "context": context}
    )


def test_loss_and_gradients_match_a_padded_masked_version(sequences):
    groups = block2vec.Groups(sequences, seed=0)
    ((centres, contexts),) = groups.batches(np.arange(30))
    model = Block2vec(groups.frequencies, 12).double()
    loss = model.loss(centres, contexts, learn=True) / sum(c.lengths.sum() for c in contexts)
    gradients = [parameter.grad.clone() for parameter in model.parameters()]
    model.zero_grad()
    reference = padded_loss(model, centres, contexts, length=55)
    reference.backward()
    assert loss == pytest.approx(reference.item(), rel=1e-9)
    for gradient, parameter in zip(gradients, model.parameters(), strict=True):
        assert gradient.abs().sum() > 0 and torch.allclose(gradient, parameter.grad, atol=1e-10)


def test_block2vec_repeats_itself_and_stops_early(sequences):
    settings = Block2vecSettings(dimensions=8)
    first, again = (block2vec.embed(sequences, settings=settings) for _ in range(2))
    assert as_matrix(first.table).shape == (30, 8) and len(first.notes["held_out_loss"]) < 50
    assert (as_matrix(first.table) == as_matrix(again.table)).all()


def test_unshuffled_sentences_reach_word2vec_in_their_order(monkeypatch):
    import gensim.models

    seen, real = [], gensim.models.Word2Vec
    monkeypatch.setattr(
        gensim.models, "Word2Vec", lambda lines, **rest: seen.append(lines) or real(lines, **rest)
    )
    corpus = pd.DataFrame({"words": [np.array([word] * 3) for word in "abcdefgh"]})
    for shuffle in (False, True):
        train(corpus, settings=Word2VecSettings(epochs=1, shuffle=shuffle), seed=0)
    in_order, shuffled = ("".join(line[0] for line in lines) for lines in seen)
    assert in_order == "abcdefgh" != shuffled


def test_the_baselines_read_the_types_that_block2vec_reads():
    pois = scenes.pois(*[(x, 0, "shop", "a") for x in range(3)]).assign(category_3=list("xyz"))
    settings = Block2vecSettings(level=3), Word2VecSettings(level=2, epochs=1, min_pois=9)
    found = baselines_of(scenes.parcels((0, 0, 9, 9)), pois, *settings, topics=2, seed=0)
    assert as_matrix(found["tfidf"]) == pytest.approx(np.full((1, 3), 1 / 3))
    assert [len(table) for table in found.values()] == [1, 1, 1]


def test_as_published_block2vec_withholds_nothing_and_sets_no_gate(sequences):
    assert block2vec.Groups(sequences, seed=0).held_out.any()
    assert not block2vec.Groups(sequences, seed=0, held_out=0).held_out.any()
    plain = Block2vec(torch.ones(3) / 3, 16, long_memory=False)
    assert plain.encoder.lstm.bias_hh_l0.abs().max() <= 16**-0.5
    settings = Block2vecSettings(dimensions=8, epochs=1, held_out=0, long_memory=False)
    table, notes = block2vec.embed(sequences, settings=settings)
    assert np.isfinite(as_matrix(table)).all() and notes["held_out_loss"] == []


@pytest.mark.parametrize(
    ("device", "present", "note"),
    [
        ("cpu", True, ""),
        ("cuda", False, "CUDA is not available"),
        ("cuda", True, "CUDA failed (full)"),
    ],
)
def test_block2vec_uses_cuda_only_if_asked_and_survives_it(
    sequences, monkeypatch, device, present, note
):
    real = block2vec.Groups

    def groups(*arguments, device, **options):
        if device == "cuda":
            raise RuntimeError("full\nand much advice")
        monkeypatch.undo()
        return real(*arguments, **options)

    monkeypatch.setattr(block2vec, "Groups", groups)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: present)
    settings = Block2vecSettings(dimensions=4, epochs=1, device=device)
    table, notes = block2vec.embed(sequences, settings=settings)
    assert (len(table), notes["device"]) == (30, "cpu")
    assert notes.get("device_note", "").split(",")[0] == note
