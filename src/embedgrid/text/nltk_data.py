"""NLTK's data packages, fetched on first use."""

from collections.abc import Callable
from typing import TypeVar

from embedgrid.runtime.folders import build_once, user_cache

Value = TypeVar("Value")

# NLTK replaces its archives in place, so the revision is pinned.
_ARCHIVES = "https://raw.githubusercontent.com/nltk/nltk_data/550b6625bcef1f2abff2ff770a5a0d272c9c6b2a/packages"
_SHA256 = {
    "tokenizers/punkt_tab": "e57f64187974277726a3417ca6f181ec5403676c717672eef6a748a7b20e0106",
    "corpora/wordnet": "cbda5ea6eef7f36a97a43d4a75f85e07fccbb4f23657d27b4ccbc93e2646ab59",
    "corpora/stopwords": "48c0e52d8b52546e827f53761fb30300c0ab94f70660d28bd65ba0a86270946b",
}


def with_nltk_data(package: str, use: Callable[[], Value]) -> Value:
    """Call `use`, first downloading `package` if NLTK has no copy. Only use can tell, for zipped packages."""
    try:
        return use()
    except LookupError:
        import shutil

        import nltk

        from embedgrid.runtime.downloads import download

        archive = download(
            f"{_ARCHIVES}/{package}.zip", checksum=f"sha256:{_SHA256[package]}", local_setting="NLTK_DATA"
        )
        kind, name = package.split("/")
        folder = user_cache() / "nltk" / name
        build_once(folder, lambda draft: shutil.unpack_archive(archive, draft / kind, "zip"))
        folder.chmod(0o700)  # NLTK refuses a folder that others can write to.
        nltk.data.path.append(str(folder))
        return use()
