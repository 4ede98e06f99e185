"""Getting a model's files from the Hugging Face hub. Only their names are sent."""

import os
import sys
from http import HTTPStatus
from pathlib import Path

from embedgrid.features.encoders.conversion import CONFIG, OPTIONAL_FILES, TOKENIZER, read_config, weight_files
from embedgrid.runtime.errors import InputError

_ANSWER_SECONDS = 5


class EncoderUnavailable(InputError):
    """The encoder is not on this machine, and the hub cannot give it now."""


def download(repository: str, revision: str | None) -> Path:
    """The folder of the model's files in the hub client's cache."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import httpx
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError, LocalEntryNotFoundError, OfflineModeIsEnabled

    try:
        return _download(repository, revision)
    except HFValidationError:
        raise InputError("it is neither a folder nor a hub id; check features.source") from None
    except HfHubHTTPError as error:
        problem = f"the hub answered {error.response.status_code}; check its name and revision"
    except OfflineModeIsEnabled:
        problem = "it is not downloaded yet, and HF_HUB_OFFLINE is set; unset that"
    except (httpx.HTTPError, LocalEntryNotFoundError):
        problem = "the Hugging Face hub cannot be reached; connect to it once"
    if folder := _earlier_download(repository, revision):
        return folder
    raise EncoderUnavailable(f"{problem}, or set features.source to a folder with the model")


def _download(repository: str, revision: str | None) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
    from huggingface_hub.errors import HfHubHTTPError

    def size_of(name: str) -> int | None:
        # Unlike a download, this call keeps to our time limit and does not retry.
        url = hf_hub_url(repository, name, revision=revision)
        try:
            return get_hf_file_metadata(url, timeout=_ANSWER_SECONDS).size or 0
        except HfHubHTTPError as error:
            if error.response.status_code == HTTPStatus.NOT_FOUND:
                return None
            raise

    if size_of(CONFIG) is None:
        raise EncoderUnavailable(f"the hub has no {CONFIG} for it; check its name and revision")
    folder = Path(hf_hub_download(repository, CONFIG, revision=revision)).parent
    sizes = {name: size for name in (TOKENIZER, *OPTIONAL_FILES) if (size := size_of(name)) is not None}
    for name in weight_files(read_config(folder / CONFIG)):
        if (size := size_of(name)) is not None:
            sizes[name] = size
            break
    new = [name for name in sizes if not isinstance(try_to_load_from_cache(repository, name, revision=revision), str)]
    if new:
        megabytes = sum(sizes[name] for name in new) / 1e6
        print(f"Downloading {repository} ({megabytes:,.0f} MB) from the Hugging Face hub, once.", file=sys.stderr)
    for name in new:
        hf_hub_download(repository, name, revision=revision)
    return folder


def _earlier_download(repository: str, revision: str | None) -> Path | None:
    """A download that got as far as the weights, which come last."""
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(repository, CONFIG, revision=revision)
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    return folder if any((folder / name).is_file() for name in weight_files(read_config(Path(config)))) else None
