"""The libraries that a saved model needs to predict. This reads the model's JSON, and imports none of them."""

import re
from collections.abc import Iterable
from importlib import metadata

ALWAYS = ("backports.zstd", "numpy", "polars", "safetensors", "scipy", "xxhash")
# By a component's id, without its version. What only training needs, such as torch for CBOW, is not here.
_BY_COMPONENT = {
    "nltk_tokenizer": ("filelock", "joblib", "nltk", "platformdirs", "psutil", "pyarrow", "requests", "tqdm"),
    "scikit_learn": ("scikit-learn", "skops"),
    "sentence_encoder": ("onnxruntime", "tokenizers", "tqdm"),
    "static_encoder": ("model2vec", "tqdm"),
    "transformer": ("sentence-transformers", "torch", "tqdm"),
    "xgboost": ("xgboost",),
}
# A fitted scikit-learn object can be read only by the version that wrote it.
_EXACT = ("scikit-learn",)


def libraries_of(component_ids: Iterable[str]) -> list[str]:
    needed = [_BY_COMPONENT.get(name.rpartition(".")[0], ()) for name in component_ids]
    return sorted(set(ALWAYS).union(*needed))


def requirement_lines(libraries: Iterable[str], pinned: bool) -> list[str]:
    """For pip: the versions installed here or, unless `pinned`, any later one of the same major version."""
    lines = []
    for library in libraries:
        lines += _xgboost_lines() if library == "xgboost" else [library + _versions(library, pinned)]
    return lines


def _versions(library: str, pinned: bool) -> str:
    try:
        version = metadata.version(library).partition("+")[0]  # No index has a local build, such as torch's +cpu.
    except metadata.PackageNotFoundError:
        return ""
    major = int(re.split(r"\D", version)[0])
    return f"=={version}" if pinned or library in _EXACT else f">={version},<{major + 1}"


def _xgboost_lines() -> list[str]:
    """The CPU build is 500 MB smaller. It has no wheel for macOS, and is released later, so it cannot be pinned."""
    return ["xgboost-cpu>=3,<4; sys_platform != 'darwin'", "xgboost>=3,<4; sys_platform == 'darwin'"]
