"""One transformer layer as an ONNX graph, in float32 or int8.

A model file holds only the weights. The graph is always this one, so loading runs nothing of
the file's. Rows of a batch have equal lengths, so there is no padding and no mask.
"""

from typing import Any

import numpy as np

from skda._extras import import_extra

Weights = dict[str, np.ndarray]
# Without VNNI, x86 adds pairs of products in 16 bits, which 7-bit weights cannot overflow.
_LARGEST_WEIGHT = 63
_EVENING = 0.4  # the power of a channel's size that moves

_LAYER = """
<ir_version: 10, opset_import: ["" : 20, "com.microsoft" : 1]>
layer (float[rows, length, width] x, float[1, heads, length, length] by_distance)
    => (float[rows, length, width] y) {{
    {qkv}
    q, k, v = Split <axis = -1, num_outputs = 3> (qkv)
    attended = com.microsoft.MultiHeadAttention <num_heads = {n_heads}> (q, k, v, qkv_bias{more})
    {mix}
    sum1 = Sum (x, mix, mix_bias)
    z = LayerNormalization <epsilon = {epsilon:e}> (sum1, norm1_weight, norm1_bias)
    {up}
    hidden = com.microsoft.BiasGelu (up, up_bias)
    {down}
    sum2 = Sum (z, down, down_bias)
    y = LayerNormalization <epsilon = {epsilon:e}> (sum2, norm2_weight, norm2_bias)
}}
"""
_INPUTS = {"qkv": "x", "mix": "attended", "up": "z", "down": "hidden"}
_FLOAT_PRODUCT = "{y} = MatMul ({x}, {y}_weight)"
# Each piece has its own scale, so that a text's states do not depend on the rest of its batch.
_INT8_PRODUCT = """
    {y}_even = Mul ({x}, {y}_evening)
    {y}_sizes = Abs ({y}_even)
    {y}_top = ReduceMax ({y}_sizes, last_axis)
    {y}_largest = Max ({y}_top, tiny)
    {y}_unit = Div ({y}_even, {y}_largest)
    {y}_bytes = QuantizeLinear ({y}_unit, step, zero)
    {y}_sums = com.microsoft.MatMulIntegerToFloat ({y}_bytes, {y}_weight, step, {y}_scale, zero)
    {y} = Mul ({y}_sums, {y}_largest)
"""
_INT8_CONSTANTS = {
    "last_axis": np.array([-1], dtype=np.int64),
    "tiny": np.array(1e-12, dtype=np.float32),
    "step": np.array(1 / 127, dtype=np.float32),
    "zero": np.array(128, dtype=np.uint8),
}


def fit_together(weights: Weights, width: int) -> bool:
    """Whether some arrays are just those that the graph reads, for states of some width."""
    is_int8, hidden = "qkv_scale" in weights, len(weights.get("up_bias", ()))
    sizes = {"qkv": (width, 3 * width), "mix": (width, width)}
    sizes |= {"up": (width, hidden), "down": (hidden, width)}
    vectors = {f"norm{n}_{kind}": width for n in "12" for kind in ("weight", "bias")}
    expected: dict[str, tuple] = {}
    for name, (n_inputs, n_outputs) in sizes.items():
        expected[f"{name}_weight"] = (n_inputs, n_outputs), np.int8 if is_int8 else np.float32
        vectors[f"{name}_bias"] = n_outputs
        if is_int8:
            vectors |= {f"{name}_scale": n_outputs, f"{name}_evening": n_inputs}
    expected |= {name: ((size,), np.float32) for name, size in vectors.items()}
    return {name: (array.shape, array.dtype) for name, array in weights.items()} == expected


def quantized(matrix: np.ndarray, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row as integers up to some size, and its scale."""
    scales = np.maximum(np.abs(matrix).max(axis=1), np.float32(1e-12)) / largest
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


def in_int8(weights: Weights, inputs: Weights) -> Weights:
    """A layer's weights in int8, given a sample of each product's input.

    A few channels are far larger than the rest, and would leave those no precision. Part of
    their size is moved into the weights, as in SmoothQuant (Xiao et al. 2023).
    """
    small = dict(weights)
    for name, source in _INPUTS.items():
        matrix = weights[f"{name}_weight"]
        sizes = np.sqrt(np.mean(inputs[source] ** 2, axis=(0, 1)))
        evening = np.maximum(sizes / np.median(sizes), 1) ** -_EVENING
        columns, scales = quantized(matrix.T / evening, _LARGEST_WEIGHT)
        small[f"{name}_weight"] = np.ascontiguousarray(columns.T)
        small |= {f"{name}_scale": scales, f"{name}_evening": evening}
    return small


class Layer:
    """A layer that is ready to run, on the caller's thread."""

    def __init__(
        self,
        weights: Weights,
        n_heads: int,
        epsilon: float,
        by_distance: bool,
        traced: bool,
    ) -> None:
        onnx, runtime = (import_extra(n, "encoder", "An encoder") for n in ("onnx", "onnxruntime"))
        is_int8 = weights["qkv_weight"].dtype == np.int8
        product = _INT8_PRODUCT if is_int8 else _FLOAT_PRODUCT
        text = _LAYER.format(
            n_heads=int(n_heads),
            epsilon=float(epsilon),
            more=', "", by_distance' * by_distance,
            **{name: product.format(x=x, y=name) for name, x in _INPUTS.items()},
        )
        model = onnx.parser.parse_model(text)
        if not by_distance:
            model.graph.input.pop()
        self.outputs = ["y", "attended", "z", "hidden"] if traced else ["y"]
        model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, self.outputs[1:]))
        for name, values in (weights | (_INT8_CONSTANTS if is_int8 else {})).items():
            model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        options.enable_mem_pattern = False  # shapes seldom repeat
        self.session: Any = runtime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"]
        )

    def __call__(self, inputs: Weights) -> Weights:
        """Its output as ``y``; if it is traced, each product's input too."""
        return dict(zip(self.outputs, self.session.run(self.outputs, inputs), strict=True))
