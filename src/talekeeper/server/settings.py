"""The `[server]` table of the settings."""

import ipaddress
from typing import Annotated
from urllib.parse import urlsplit

import msgspec

from talekeeper.errors import InvalidInputError


class ServerSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A list may also be given as text with commas, as in an environment variable."""

    host: str = "127.0.0.1"
    port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 8420
    upstream: str | None = None
    upstream_key: str | None = None
    token: str | None = None
    budget: Annotated[int, msgspec.Meta(ge=0, le=1_000_000)] = 1200
    allow_origins: list[str] | str = ""
    allow_hosts: list[str] | str = ""

    def __post_init__(self) -> None:
        if self.upstream is not None and not _is_web_address(self.upstream):
            raise InvalidInputError(
                "The upstream must be an http:// or https:// URL, such as http://127.0.0.1:8080/v1."
            )
        for origin in self.origins:
            if "*" in origin or "://" not in origin:
                raise InvalidInputError(
                    f'"{origin}" is not an origin. Name each in full, such as https://risuai.xyz.'
                )
        for secret in filter(None, (self.token, self.upstream_key)):
            if not (secret.isascii() and secret.isprintable()) or " " in secret:
                raise InvalidInputError("A token or key must be plain ASCII with no spaces.")

    def __repr__(self) -> str:
        return f"<ServerSettings for {self.host}:{self.port}>"

    @property
    def origins(self) -> list[str]:
        return [each.rstrip("/") for each in _listed(self.allow_origins)]

    @property
    def hosts(self) -> list[str]:
        return _listed(self.allow_hosts)

    @property
    def is_local(self) -> bool:
        """Whether only this machine can reach it. Another host name implies a reverse proxy."""
        return is_loopback(self.host) and not self.hosts


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _listed(names: list[str] | str) -> list[str]:
    parts = names.split(",") if isinstance(names, str) else names
    return [part.strip().lower() for part in parts if part.strip()]


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
