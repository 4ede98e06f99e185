import pytest

from embedgrid.runtime.secrets import without_secrets


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("https://me:p@ss@host:8/a.csv?sig=x,y#z", "https://host:8/a.csv"),
        ("HTTP://me:my word@host/my file.csv?sig=x y", "HTTP://host/my file.csv"),
        ("https://host/a.csv?next=https://other/b&sig=x", "https://host/a.csv"),
        ("https://host/@me/a.csv", "https://host/@me/a.csv"),
        ("run 'dataset.url=\"http://me:it's@[::1]/a?sig=x\"' cv=3", "run 'dataset.url=\"http://[::1]/a\"' cv=3"),
        ("url='http://a/x?sig=1,2','http://me:pw@b/y?sig=3'", "url='http://a/x','http://b/y'"),
        ("Why? Ask me@example.org #1", "Why? Ask me@example.org #1"),
    ],
)
def test_urls_lose_their_secrets_and_nothing_else(given, shown):
    assert without_secrets(given) == shown


def test_nested_settings_are_copied():
    settings = {"dataset": {"url": "https://host/a?sig=x", "size": 3}, "more": [None, "http://me:pw@host"]}
    assert without_secrets(settings) == {"dataset": {"url": "https://host/a", "size": 3}, "more": [None, "http://host"]}
    assert settings["dataset"]["url"].endswith("sig=x")
