"""The vector sets that can be asked for by name. Sizes and checksums belong to these URLs, not to other copies."""

from dataclasses import dataclass
from pathlib import Path

from embedgrid.runtime.downloads import download

_GENSIM_DATA = "https://github.com/RaRe-Technologies/gensim-data/releases/download"
_FASTTEXT = "https://dl.fbaipublicfiles.com/fasttext"
_GLOVE = "https://huggingface.co/stanfordnlp/glove/resolve/1db2080b2d94def6e5b0386a523102f9d8849e9d"


@dataclass(frozen=True)
class PublishedFile:
    url: str
    size: int | None = None
    checksum: str | None = None

    def fetch(self, local_setting: str) -> Path:
        return download(self.url, size=self.size, checksum=self.checksum, local_setting=local_setting)


def _from_gensim_data(name: str, size: int, md5: str) -> PublishedFile:
    return PublishedFile(f"{_GENSIM_DATA}/{name}/{name}.gz", size, f"md5:{md5}")


PUBLISHED = {
    "word2vec": _from_gensim_data("word2vec-google-news-300", 1743563840, "a5e5354d40acb95f9ec66d5977d140ef"),
    "glove": PublishedFile(
        f"{_GLOVE}/glove.840B.300d.zip",
        checksum="sha256:f47355dd5b267bd10f08671e513790690233c76a9ffd73aa915d78f894a8912e",
    ),
    # No confirmed checksum is on record; gzip's own CRC catches damage.
    "fasttext": PublishedFile(f"{_FASTTEXT}/vectors-crawl/cc.en.300.vec.gz", 1325960915),
    "glove_6b": _from_gensim_data("glove-wiki-gigaword-100", 134300434, "40ec481866001177b8cd4cb0df92924f"),
    "glove_twitter": _from_gensim_data("glove-twitter-50", 209216938, "c168f18641f8c8a00fe30984c4799b2b"),
    "fasttext_wiki_news": PublishedFile(
        f"{_FASTTEXT}/vectors-english/wiki-news-300d-1M.vec.zip",
        checksum="sha256:bdeb85f44892c505953e3654183e9cb0d792ee51be0992460593e27198d746f8",
    ),
}
