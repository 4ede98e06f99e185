"""Fetch the files of a data set's revision from the Hugging Face hub, or find them in its cache."""

from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from huggingface_hub import constants, get_session, snapshot_download
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError, RevisionNotFoundError

from embedgrid.corpora.hub_card import CardSubset, read_card
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.secrets import without_secrets

_TIMEOUT_SECONDS = 5
_CARD = "README.md"


def download_data_set(
    name: str, subset: str | None, revision: str | None, splits: list[str], mirror: str | None
) -> tuple[Path, CardSubset]:
    """The folder of the revision, named by its commit, and what the data set's card says of the subset.

    datasets.load_dataset takes no mirror, and offline it hands back whichever revision it has.
    """
    endpoint = (mirror or constants.ENDPOINT).rstrip("/")
    offline = constants.HF_HUB_OFFLINE or not _answers(endpoint)
    download = partial(
        snapshot_download,
        name,
        repo_type="dataset",
        revision=revision,
        endpoint=endpoint,
        local_files_only=offline,
        # A mirror named in a study's settings is not trusted with the user's hub token.
        token=False if mirror else None,
    )
    # Telemetry calls the public hub even with a mirror set, and its environment variable is read only on import.
    telemetry_was_off, constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_TELEMETRY, True
    try:
        card = read_card(Path(download(allow_patterns=[_CARD])) / _CARD, subset, splits)
        paths = [path for split in card.files.values() for path in split]
        # To the hub's client, * matches across folders, and **/ needs at least one.
        wanted = [_CARD, *(path.replace("**/", "*") for path in paths)] if paths else None
        return Path(download(allow_patterns=wanted)), card
    except InputError:
        raise
    except Exception as error:  # The hub's client, HTTP and YAML each have their own.
        cause = "it cannot be reached, and this revision is not cached" if offline else _scrubbed(error, endpoint)
        raise InputError(f"Cannot load {name} from {without_secrets(endpoint)} ({cause}): {_advice(error)}.") from None
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = telemetry_was_off


def _advice(error: Exception) -> str:
    causes = (error, error.__cause__)
    if any(isinstance(cause, GatedRepoError) for cause in causes):
        return "it is gated, so accept its terms on the hub and set HF_TOKEN, or set dataset.path to a local copy"
    if any(isinstance(cause, RevisionNotFoundError) for cause in causes):
        return "correct dataset.revision, or set dataset.path to a local copy"
    if any(isinstance(cause, RepositoryNotFoundError) for cause in causes):
        return "correct dataset.id, set HF_TOKEN if it is private, or set dataset.path to a local copy"
    return "set dataset.path to a local copy, or dataset.url to a mirror"


def _answers(endpoint: str) -> bool:
    """One quick request: left to itself, the hub client retries for minutes."""
    try:
        return bool(get_session().head(endpoint, timeout=_TIMEOUT_SECONDS).status_code < 500)
    except Exception:  # The client's HTTP library, and so its errors, change between versions.
        return False


def _scrubbed(error: Exception, endpoint: str) -> str:
    """The client's errors quote the addresses that it asked for."""
    cause = without_secrets(str(error.__cause__ or error))
    if password := urlsplit(endpoint).password:
        cause = cause.replace(password, "").replace(unquote(password), "")
    return " ".join(cause.split())[:200]
