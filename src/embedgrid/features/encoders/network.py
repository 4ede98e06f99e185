"""Running an encoder's ONNX graph, and pooling its tokens into vectors."""

from collections import defaultdict
from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from embedgrid.runtime.devices import has_gpu_driver, pick_device
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.threads import map_in_threads

# Each takes an array by text, token and dimension.
POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mean": lambda tokens: tokens.mean(axis=1),
    "cls": lambda tokens: tokens[:, 0],
    "max": lambda tokens: tokens.max(axis=1),
    "lasttoken": lambda tokens: tokens[:, -1],
}
_INPUTS: dict[str, Any] = {"input_ids": np.asarray, "attention_mask": np.ones_like, "token_type_ids": np.zeros_like}
_BATCH_TOKENS = {"cpu": 384, "cuda": 16_384}


def onnx_device(wanted: str) -> str:
    if wanted == "cpu" or not has_gpu_driver():
        return pick_device(wanted, "ONNX Runtime", has_cuda=False)
    import onnxruntime

    return pick_device(wanted, "ONNX Runtime", "CUDAExecutionProvider" in onnxruntime.get_available_providers())


class Network:
    """`converted` says that `graph.py` built the graph. Any other may let the texts of a batch affect each other."""

    def __init__(self, content: np.ndarray, pooling: str, converted: bool, device: str) -> None:
        self._arguments, graph = (content, pooling, converted, device), content.tobytes()
        if converted and device == "cuda":
            from embedgrid.features.encoders.graph import with_float_products

            graph = with_float_products(graph)
        self._session = _open_session(graph, device, optimise=not converted or device == "cuda")
        self._pool, self._batch_tokens = POOLINGS[pooling], _BATCH_TOKENS[device] if converted else 1
        outputs = [output.name for output in self._session.get_outputs()]
        self._outputs = outputs if converted else outputs[:1]
        self._inputs = [each.name for each in self._session.get_inputs()]
        if not set(self._inputs) <= set(_INPUTS) or len(self._session.get_outputs()[0].shape) not in (0, 3):
            raise InputError("the encoder's graph does not turn token ids into a vector for each token; use another")

    def __reduce__(self) -> tuple[Any, ...]:
        """A session cannot be pickled, as scikit-learn's tools need, so it is opened again."""
        return Network, self._arguments

    def pooled(self, windows: list[np.ndarray]) -> np.ndarray:
        """For each window, each layer's mean over the tokens and then the last layer as the model itself pools it."""
        rows_by_length = defaultdict(list)
        for row, ids in enumerate(windows):
            rows_by_length[len(ids)].append(row)
        batches = []
        for length, rows in sorted(rows_by_length.items(), reverse=True):
            size = max(1, self._batch_tokens // length)
            batches += [rows[start : start + size] for start in range(0, len(rows), size)]
        results = map_in_threads(lambda rows: self._run(np.stack([windows[row] for row in rows])), batches)
        return np.concatenate(list(results))[np.argsort(np.concatenate(batches))]

    def _run(self, ids: np.ndarray) -> np.ndarray:
        layers = self._session.run(self._outputs, {name: _INPUTS[name](ids) for name in self._inputs})
        return np.stack([*(tokens.mean(axis=1) for tokens in layers), self._pool(layers[-1])], axis=1)


def _open_session(graph: bytes, device: str, optimise: bool) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Our own threads each run a batch.
    options.log_severity_level = 4  # Errors are raised; they need not be printed too.
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    providers = ["CUDAExecutionProvider"] * (device == "cuda") + ["CPUExecutionProvider"]
    # A graph can name other files that hold its weights. They are looked for in an empty folder.
    with TemporaryDirectory() as empty:
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", empty)
        try:
            return onnxruntime.InferenceSession(graph, options, providers, enable_fallback=False)
        except Exception as error:  # ONNX Runtime's errors have no common base.
            reason = str(error).strip().splitlines()[0]
            raise InputError(f"the encoder is not a self-contained ONNX graph ({reason}); use another") from None
