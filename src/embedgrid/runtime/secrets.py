"""Passwords and signatures in URLs, which must reach nothing that we write or print."""

import re
from typing import Any

# A URL ends at white space, or where a sweep's list of values goes on with the next URL.
_URL = re.compile(r"https?://\S*?(?=['\"]*(?:\s|$|,['\"]*https?://))", re.IGNORECASE)


def without_secrets(value: Any) -> Any:
    """A copy of `value` whose http(s) URLs have no user, password, query or fragment.

    `value` is a text, such as a URL or a command line, or nested dicts and lists. Anything else is left as it is.
    """
    if isinstance(value, dict):
        return {key: without_secrets(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_secrets(item) for item in value]
    if not isinstance(value, str):
        return value
    if value.lower().startswith(("http://", "https://")) and value.count("://") == 1:
        return _public_part(value)  # A URL alone, which may hold spaces.
    return _URL.sub(lambda url: _public_part(url[0]), value)


def _public_part(url: str) -> str:
    scheme, _, rest = url.partition("://")
    authority, slash, path = re.split(r"[?#]", rest)[0].partition("/")
    return f"{scheme}://{authority.rpartition('@')[2]}{slash}{path}"
