"""Embedding source: vectors that were trained elsewhere."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from embedgrid.runtime.downloads import is_checksum, is_url
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.settings import require_count
from embedgrid.vectors.published import PUBLISHED, PublishedFile

if TYPE_CHECKING:
    from embedgrid.text.tokens import Tokens
    from embedgrid.vectors.table import WordVectors


@dataclass(frozen=True)
class Pretrained:
    """The file at `path`, or else at `url`, or else the `published` set of that name."""

    published: str | None = None
    path: str | None = None
    url: str | None = None
    checksum: str | None = None
    member: str | None = None
    common_words: int = 50_000

    def __post_init__(self) -> None:
        require_count("common_words", self.common_words, least=0)
        for name in ("published", "path", "member"):
            if not isinstance(getattr(self, name), str | Path | None):
                raise InputError(f"embedding.{name} is {getattr(self, name)!r}: set it to text, in quotes if need be.")
        if self.published is not None and self.published not in PUBLISHED:
            raise InputError(f"embedding.published is {self.published!r}: choose from {', '.join(PUBLISHED)}.")
        if not (self.published or self.path or self.url):
            raise InputError("No vector file is given: set embedding.path or embedding.url.")
        if is_url(self.path):
            raise InputError("embedding.path is a URL: set embedding.url instead.")
        if self.url is not None and not is_url(self.url):
            raise InputError(f"embedding.url is {self.url!r}: give an http or https URL, or set embedding.path.")
        if self.checksum is not None and not is_checksum(self.checksum):
            raise InputError(f"embedding.checksum is {self.checksum!r}: write sha256:HEX or md5:HEX, in lower case.")

    def local_files(self) -> list[Path]:
        if not self.path:
            return []
        path = Path(self.path).expanduser()
        if not path.exists():
            raise InputError(f"There is no vector file {path}: correct embedding.path.")
        return [path]

    def build(self, tokens: "Tokens", seed: int) -> "WordVectors":
        """The training words, and the table's most common ones for texts yet to come."""
        from embedgrid.text.unspaced import joined_words
        from embedgrid.vectors.loading import load_vectors

        path = self.local_files()[0] if self.path else self._download()
        vectors = load_vectors(path, member=self.member)
        return vectors.subset(joined_words(tokens, vectors.holds).words, self.common_words)

    def _download(self) -> Path:
        """A mirror must serve the published file, unless `checksum` names another."""
        file = PUBLISHED[self.published] if self.published else PublishedFile("")
        if self.checksum:
            file = replace(file, size=None, checksum=self.checksum)
        try:
            return replace(file, url=self.url or file.url).fetch("embedding.path")
        except InputError as error:
            if self.url and self.published and not self.checksum:
                raise InputError(f"{error} If the mirror holds another file, set embedding.checksum.") from error
            raise
