"""Give each peer an environment of its own under .peers/, because they need libraries older than ours."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

_PEERS = Path(__file__).resolve().parent.parent / ".peers"

# Each list is one `pip install`. fse compiles against what is already installed, and only with old build tools.
_INSTALLS = {
    "fasttext": [["fasttext-wheel==0.9.2", "numpy<2"]],
    "model2vec": [["model2vec"]],
    "setfit": [["setfit", "transformers<5", "torch==2.13.0"]],
    "fse": [
        ["pip<23", "setuptools<58", "wheel", "numpy<2", "scipy<1.13", "gensim==4.3.3", "requests"],
        ["--no-build-isolation", "fse==1.0.0"],
    ],
}
_CHECKS = {
    "fasttext": "import fasttext",
    "model2vec": "import model2vec",
    "setfit": "import setfit",
    "fse": "from fse.models.average import FAST_VERSION; assert FAST_VERSION == 1, 'its C code was not built'",
}


def interpreter(peer: str) -> Path | None:
    """The peer's Python, or None unless its environment was built to the end."""
    return _PEERS / peer / "bin" / "python" if (_PEERS / peer / "ready").exists() else None


def build(peer: str, base: str) -> None:
    folder = _PEERS / peer
    python = folder / "bin" / "python"
    subprocess.run([base, "-m", "venv", "--clear", folder], check=True)
    for packages in _INSTALLS[peer]:
        subprocess.run([python, "-m", "pip", "install", "-q", "--disable-pip-version-check", *packages], check=True)
    subprocess.run([python, "-c", _CHECKS[peer]], check=True)
    (folder / "ready").touch()


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.peers", description=__doc__)
    parser.add_argument("--python310", metavar="PATH", default="python3.10", help="for fse and fastText")
    parser.add_argument("--only", metavar="PEER", nargs="+", choices=list(_INSTALLS), help=", ".join(_INSTALLS))
    options = parser.parse_args()
    old = shutil.which(options.python310)
    for peer in options.only or _INSTALLS:
        base = {"fasttext": old or sys.executable, "fse": old}.get(peer, sys.executable)
        if not interpreter(peer) and base:
            try:
                build(peer, base)
            except subprocess.CalledProcessError as error:
                print(error, file=sys.stderr)
        advice = "see the error above" if base else "name a Python 3.10 with --python310"
        print(f"{peer}: ready" if interpreter(peer) else f"{peer}: missing; {advice}", flush=True)


if __name__ == "__main__":
    main()
