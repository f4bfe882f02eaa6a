"""Addresses as people type them in an option."""

from pathlib import Path

import click
import httpx


def url_in(option: str, typed: str) -> httpx.URL:
    typed = typed.strip()
    try:
        url = httpx.URL(typed if "://" in typed else f"http://{typed}")
    except httpx.InvalidURL as error:
        raise click.BadParameter(str(error), param_hint=option) from None
    if not 0 <= (url.port or 0) <= 65535:  # the resolver would wrap it round to another port
        raise click.BadParameter("A port is a number up to 65535.", param_hint=option)
    return url


def adapter_url(option: str, typed: str | None, env_file: Path | None = None) -> httpx.URL:
    """Without the option, the adapter is where its own settings put it."""
    if typed is None:
        # These are slow to load, and needed only here.
        from trio_adapter.commands.address import url_of
        from trio_adapter.settings import Address

        typed = url_of(Address.load(env_file))
    return url_in(option, typed)


def without_password(url: httpx.URL) -> httpx.URL:
    return url.copy_with(userinfo=b"")
