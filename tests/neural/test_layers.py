"""Each layer against something independent."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from skda.corpus.coded import offsets_from
from skda.corpus.spans import allowed_transitions
from skda.neural.bilstm.adversarial import reverse_gradient
from skda.neural.bilstm.lstm import GeneratedWeights, run_bilstm
from skda.neural.bilstm.tokens import CharacterCNN, dropout
from skda.neural.bilstm.word_prediction import WordPredictor
from skda.neural.training import batches, crf
from skda.neural.transformer.encoder import Windows


@pytest.fixture(autouse=True)
def seed():
    with torch.random.fork_rng():
        torch.manual_seed(0)
        yield


def paths_and_scores(scores, transitions):
    paths = list(product(range(scores.shape[1]), repeat=len(scores)))
    totals = [
        scores[range(len(path)), path].sum() + sum(transitions[pair] for pair in pairwise(path))
        for path in paths
    ]
    return np.array(paths), torch.stack(totals)


@pytest.mark.parametrize("case", range(4))
def test_the_crf_loss_and_gradient_agree_with_enumeration(case):
    rng = np.random.default_rng(case)
    offsets, weights = offsets_from(rng.integers(1, 5, size=3)), rng.random(3)
    labels = rng.integers(-(case % 2), 3, size=offsets[-1]).astype(np.int32)
    inputs = torch.randn(offsets[-1], 3).requires_grad_(), torch.randn(3, 3).requires_grad_()
    expected = 0
    for (first, end), weight in zip(pairwise(offsets), weights, strict=True):
        paths, totals = paths_and_scores(inputs[0][first:end], inputs[1])
        agree = ((paths == labels[first:end]) | (labels[first:end] < 0)).all(axis=1)
        expected += weight * (totals.logsumexp(0) - totals[agree].logsumexp(0))
    loss = crf.negative_log_likelihood(*inputs, offsets, labels, weights)
    torch.testing.assert_close(loss, expected, atol=1e-4, rtol=1e-4)
    gradients = (torch.autograd.grad(2 * value, inputs) for value in (loss, expected))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_crf_decoding_agrees_with_enumeration_of_well_formed_paths():
    scores, transitions, offsets = 2 * torch.randn(7, 3), torch.randn(3, 3), np.array([0, 4, 5, 7])
    chain = crf.chain_of(transitions, allowed_transitions(["B-X", "I-X", "O"], "IOB2"))
    best, marginals = crf.best_tags(chain, scores, offsets), crf.marginals(chain, scores, offsets)
    for first, end in pairwise(offsets):
        paths, totals = paths_and_scores(scores[first:end], transitions)
        totals[[(2, 1) in pairwise([2, *path]) for path in paths]] = -torch.inf
        assert best[first:end].tolist() == paths[totals.argmax()].tolist()
        expected = np.einsum("p,ptk->tk", totals.softmax(0).numpy(), np.eye(3)[paths])
        np.testing.assert_allclose(marginals[first:end], expected, atol=1e-5)


def test_the_generated_lstm_equals_a_plain_one_with_those_weights():
    generator = GeneratedWeights(5, 4, domain_size=3, task_size=2)
    for weight in generator.parameters():
        nn.init.normal_(weight, std=0.5)
    vectors = generator.domains[1], generator.tasks[0]
    contracted = torch.einsum("uvdp,u,v->dp", generator.tensor, *vectors)
    plain = nn.LSTM(5, 4, bidirectional=True)
    nn.utils.vector_to_parameters(contracted.flatten(), plain.parameters())
    tokens, lengths = torch.randn(11, 5), [3, 1, 7]
    packed = plain(pack_sequence(tokens.split(lengths), enforce_sorted=False))[0]
    states = run_bilstm(generator(1, 0), tokens, offsets_from(lengths), 4)
    torch.testing.assert_close(states, torch.cat(unpack_sequence(packed)))
    mix = torch.randn_like(states)
    (states * mix).sum().backward()
    (torch.cat(unpack_sequence(packed)) * mix).sum().backward()
    expected = torch.cat([weight.grad.flatten() for weight in plain.parameters()])
    torch.testing.assert_close(
        generator.tensor.grad[2, 1].flatten(), expected * vectors[0][2] * vectors[1][1]
    )
    assert generator.domains.grad[1].all()
    assert not generator.domains.grad[0].any()


def test_all_generated_lstms_start_alike():
    generator = GeneratedWeights(5, 4, 8, 8)
    torch.testing.assert_close(generator(1, 1), generator(0, 0))


def test_the_character_cnn_equals_a_convolution_of_each_word_alone():
    cnn, lengths = CharacterCNN(9, 4, (1, 3), 5), [2, 6, 1]
    letters = np.random.default_rng(0).integers(1, 9, size=9)
    rows = cnn(letters, offsets_from(lengths))
    for word, row in zip(torch.from_numpy(letters).split(lengths), rows, strict=True):
        expected = []
        for layer, width in zip(cnn.filters, (1, 3), strict=True):
            inputs = nn.functional.pad(cnn.embedding(word).T, (0, width - 1))
            kernel = layer.weight.view(5, width, 4).transpose(1, 2)
            expected.append(nn.functional.conv1d(inputs, kernel, layer.bias).tanh().amax(dim=1))
        torch.testing.assert_close(row, torch.cat(expected))


def test_the_reversal_keeps_values_and_flips_the_gradient():
    values = torch.randn(4, requires_grad=True)
    reversed_values = reverse_gradient(values, 0.7)
    assert torch.equal(reversed_values, values)
    reversed_values.square().sum().backward()
    torch.testing.assert_close(values.grad, -0.7 * 2 * values.detach())


def test_dropout_keeps_the_mean_and_drops_its_share():
    values = dropout(torch.ones(20_000), 0.3, training=True)
    assert values.mean().item() == pytest.approx(1, abs=0.02)
    assert (values == 0).float().mean().item() == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("loss", ["negative_sampling_loss", "sampled_softmax_loss"])
def test_sampled_losses_rank_the_right_word_first_of_all(loss):
    predictor, states = WordPredictor(6, np.full(6, 1 / 6), n_negatives=3), torch.eye(6)
    optimizer = torch.optim.SGD(predictor.parameters(), 0.1)
    for _ in range(100):
        optimizer.zero_grad()
        getattr(predictor, loss)(states, np.arange(6)).backward()
        optimizer.step()
    scores = predictor.projection(states) @ predictor.words.weight.T
    assert scores.argmax(dim=1).tolist() == list(range(6))


@pytest.mark.parametrize("case", range(20))
def test_windows_fit_and_their_cores_cover_each_piece_once(case):
    rng = np.random.default_rng(case)
    sizes, window = rng.integers(1, 200, size=6), int(rng.integers(6, 70))
    windows, offsets = Windows.over(sizes, window), offsets_from(sizes)
    assert (windows.ends - windows.starts).max() <= window
    assert [0, *windows.core_ends] == [*windows.core_starts, offsets[-1]]
    assert ((windows.starts <= windows.core_starts) & (windows.core_ends <= windows.ends)).all()
    row_of = np.repeat(np.arange(6), sizes)
    assert (row_of[windows.starts] == row_of[windows.ends - 1]).all()


def test_batches_hold_each_row_once_and_little_padding():
    rng = np.random.default_rng(0)
    lengths, rows = rng.integers(1, 60, size=2000), np.arange(0, 2000, 2)
    plan = batches.shuffled(rows, lengths, 300, rng)
    assert sorted(np.concatenate(plan)) == rows.tolist()
    padded = [len(batch) * lengths[batch].max() for batch in plan]
    assert max(padded) <= 300
    assert sum(padded) < 1.05 * lengths[rows].sum()
    assert len(batches.drawn(rows[:3], lengths, 300, 50, rng)) == 50
