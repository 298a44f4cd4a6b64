"""The weights of an encoder's lower layers, and their forward pass."""

import hashlib
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from skda._caches import CachesMixin
from skda.pretrained.architectures import Shape, Tensors
from skda.pretrained.layer import Layer, Weights, fit_together, in_int8, quantized

_LONGEST_DISTANCE, _N_BUCKETS = 128, 32  # MPNet's
_SAMPLE_SHAPE = (2, 48)


class Network(CachesMixin):
    """A table of embeddings and some layers, as plain arrays."""

    table: np.ndarray  # pieces × width, in float32 or int8
    table_scales: np.ndarray
    positions: np.ndarray  # with the first segment's embedding added
    norm: np.ndarray  # the gain and the bias of the embeddings' layer norm
    by_distance: np.ndarray | None  # MPNet's bias on attention: buckets × heads
    layers: list[Weights]
    n_heads: int
    epsilon: float

    @classmethod
    def of(cls, config: dict, tensors: Tensors, n_layers: int | None = None) -> Network:
        """The first layers of a checkpoint, or all, in float32."""
        shape, network = Shape.of(config), cls()
        network.n_heads, network.epsilon = shape.n_heads, shape.epsilon
        network.table = tensors["embeddings.word_embeddings.weight"]
        network.table_scales = np.ones(len(network.table), dtype=np.float32)
        network.positions = tensors["embeddings.position_embeddings.weight"][shape.first_position :]
        if (name := "embeddings.token_type_embeddings.weight") in tensors:
            network.positions = network.positions + tensors[name][0]
        network.norm = np.stack([tensors[f"embeddings.LayerNorm.{n}"] for n in ("weight", "bias")])
        network.by_distance = None
        if (name := "encoder.relative_attention_bias.weight") in tensors:
            network.by_distance = tensors[name]
        depths = range(shape.n_layers if n_layers is None else n_layers)
        network.layers = [_layer_weights(shape, tensors, depth) for depth in depths]
        network._check()
        return network

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A file's own checksum could name another network's states in the cache.
        vars(self).update(state)
        self._clear_caches()
        self._check()

    def _check(self) -> None:
        """Refuse what onnxruntime would fail on obscurely, or compute nonsense from."""
        (n_pieces, width), n_heads = self.table.shape, self.n_heads
        arrays = [self.table_scales, self.positions, self.norm]
        shapes = [(n_pieces,), (len(self.positions), width), (2, width)]
        if self.by_distance is not None:
            arrays, shapes = [*arrays, self.by_distance], [*shapes, (_N_BUCKETS, n_heads)]
        fits = isinstance(n_heads, int) and n_heads > 0 and width % n_heads == 0
        fits &= [(a.shape, a.dtype) for a in arrays] == [(shape, np.float32) for shape in shapes]
        if not (fits and all(fit_together(weights, width) for weights in self.layers)):
            raise ValueError("its weights do not fit together.")
        arrays += [self.table, *(array for weights in self.layers for array in weights.values())]
        if not all(array.dtype == np.int8 or np.isfinite(array).all() for array in arrays):
            raise ValueError("its weights hold NaN or infinity.")

    def in_int8(self, before: list[int], after: list[int]) -> Network:
        """The same in a quarter of the space. Each window has these pieces around it."""
        small = Network()
        vars(small).update(self.__getstate__(), layers=[])
        small.table, small.table_scales = quantized(self.table, 127)
        # Which channels are large hardly depends on the text, so random pieces show it.
        n_rows, length = _SAMPLE_SHAPE
        length = min(length, len(self.positions) - len(before) - len(after))
        drawn = np.random.default_rng(0).integers(len(self.table), size=(n_rows, length))
        inputs = self._inputs(np.array([[*before, *row, *after] for row in drawn]))
        for weights in self.layers:
            trace = self._layer(weights, traced=True)(inputs)
            small.layers.append(in_int8(weights, inputs | trace))
            inputs["x"] = trace["y"]
        return small

    @property
    def width(self) -> int:
        return self.table.shape[1]

    @cached_property
    def checksum(self) -> bytes:
        digest = hashlib.sha256(repr((self.n_heads, self.epsilon)).encode())
        arrays = [self.table, self.table_scales, self.positions, self.norm, self.by_distance]
        for array in arrays + [array for layer in self.layers for array in layer.values()]:
            digest.update(b"" if array is None else np.ascontiguousarray(array).data)
        return digest.digest()

    def sums(self, weights: sparse.csr_array) -> np.ndarray:
        """A matrix with a column for each piece, times the table."""
        used, columns = np.unique(weights.indices, return_inverse=True)
        values = weights.data * self.table_scales[weights.indices]
        compact = sparse.csr_array((values, columns, weights.indptr), (weights.shape[0], len(used)))
        return compact @ self.table[used].astype(np.float32, copy=False)

    def start(self) -> None:
        """Build the layers now, or each of several threads would."""
        self._ready  # noqa: B018

    def states(self, pieces: np.ndarray) -> np.ndarray:
        """The last layer's states for windows of one length, marks included."""
        inputs = self._inputs(pieces)
        for layer in self._ready:
            inputs["x"] = layer(inputs)["y"]
        return inputs["x"]

    def _inputs(self, pieces: np.ndarray) -> Weights:
        length = pieces.shape[1]
        x = self.table[pieces] * self.table_scales[pieces, None] + self.positions[:length]
        x -= x.mean(axis=2, keepdims=True)
        x /= np.sqrt(np.mean(x * x, axis=2, keepdims=True) + self.epsilon)
        inputs = {"x": x * self.norm[0] + self.norm[1]}
        if self.by_distance is not None:
            biases = self.by_distance.T[:, _buckets(length, len(self.by_distance))]
            inputs["by_distance"] = np.ascontiguousarray(biases[None])
        return inputs

    def _layer(self, weights: Weights, traced: bool = False) -> Layer:
        return Layer(weights, self.n_heads, self.epsilon, self.by_distance is not None, traced)

    @cached_property
    def _ready(self) -> list[Layer]:
        return list(map(self._layer, self.layers))


def _layer_weights(shape: Shape, tensors: Tensors, depth: int) -> Weights:
    """With a column for each output, and the query, key and value side by side."""
    weights = {
        f"{part}_{kind}": tensors[f"{shape.architecture.layer}.{depth}.{name}.{kind}"].T
        for part, name in shape.architecture.parts.items()
        for kind in ("weight", "bias")
    }
    for kind in ("weight", "bias"):
        parts = [weights.pop(f"{part}_{kind}") for part in ("query", "key", "value")]
        weights[f"qkv_{kind}"] = np.concatenate(parts, axis=-1)
    return weights


def _buckets(length: int, n_buckets: int) -> np.ndarray:
    """T5's classes of distance: half look ahead, and of each half, half grow geometrically."""
    ahead = np.arange(length) - np.arange(length)[:, None]
    distances, half, exact = np.abs(ahead), n_buckets // 2, n_buckets // 4
    growth = np.log2(np.maximum(distances, exact) / exact) / np.log2(_LONGEST_DISTANCE / exact)
    far = np.minimum(exact + (growth * (half - exact)).astype(int), half - 1)
    return np.where(distances < exact, distances, far) + half * (ahead > 0)
