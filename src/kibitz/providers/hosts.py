"""Finds each model's address and API key, and keeps a key from going to the wrong address."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from io import StringIO
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from kibitz.core.errors import BadInput
from kibitz.core.files import read_text
from kibitz.providers.clouds import Place
from kibitz.providers.table import PROVIDERS, Provider, provider_of

VARIABLE = re.compile(r"\$\{(\w+)\}")
_API_PATH = re.compile(r"(?:/openai|/anthropic)?(?:/v1)?$")


@dataclass(frozen=True)
class Address:
    url: str
    own: bool
    """Whether this is the provider's own address, rather than a player's `base_url`."""
    key: str = field(default="", repr=False)
    key_variable: str = ""
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)
    """The secret values, apart from `key`, that must be removed from any text that we store."""
    region: str = ""
    project: str = ""
    signs_in: bool = False
    """Whether the user's cloud credentials stand in for a key."""

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    def scrubbed(self, text: str, shortest: int = 12) -> str:
        """Returns `text` with keys hidden, and with characters that are invalid in UTF-8 replaced.

        A key of fewer than `shortest` characters is left in, since it is probably a dummy such as
        "none".
        """
        for secret in (self.key, *self.secrets):
            text = text.replace(secret, "[key]") if len(secret) >= shortest else text
        return text.encode(errors="replace").decode()


def environment() -> dict[str, str]:
    """Returns the variables from `.env`, `.env.local` and the process. The later source wins."""
    found: dict[str, str | None] = {}
    for path in (Path(".env"), Path(".env.local")):
        if path.is_file():
            text = read_text(path)
            _check_lines(path, text)
            saved = dotenv_values(stream=StringIO(text))
            found |= {name.upper(): value for name, value in saved.items()} | saved
    found |= {name: value for name, value in os.environ.items() if value}
    return {name: value.strip() for name, value in found.items() if value and value.strip()}


def _check_lines(path: Path, text: str) -> None:
    """Raises BadInput if a line of a .env file that sets a key or an address cannot be parsed.

    Skipping such a line could send calls to another account. Other unreadable lines are ignored,
    since they may belong to another program.
    """
    for line in parse_stream(StringIO(text)):
        written, number = line.original
        unread = line.error or (line.key or "").startswith("$env:")
        if unread and re.search("_(KEY|TOKEN|URL|HOST)", written, re.IGNORECASE):
            number += written.removesuffix(written.lstrip()).count("\n")
            raise BadInput(f"{path}, line {number}, cannot be read. Write it as NAME=value.")


def checked_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("an address looks like http://127.0.0.1:8000/v1")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise ValueError("an address is stored with the run, so put any key in api_key_env")
    if not url.isprintable() or " " in url:
        raise ValueError("an address has no spaces in it")
    return url


def is_provider(url: str) -> bool:
    hosted = (known.url for known in PROVIDERS.values() if known.key_variables and known.url)
    return urlsplit(url)[:2] in [urlsplit(own)[:2] for own in hosted]


def is_third_party(url: str) -> bool:
    """Whether an address is neither this machine nor a provider's own server."""
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return not ip_address(host).is_loopback
    return host != "localhost" and not is_provider(url)


def api_root(url: str) -> str:
    """Returns an API's base URL, without any final slash or endpoint that the user pasted."""
    return checked_url(url).rstrip("/").removesuffix("/chat/completions").removesuffix("/responses")


def locate(
    model: str,
    base_url: str | None,
    key_variable: str | None,
    variables: dict[str, str],
    spare_key: str = "",
) -> Address:
    """Find where to call a model such as "zai/glm-5", and with which key.

    A provider's usual key and a cloud's credentials go only to the provider's own address. For
    any other address, the player has to name its key.
    """
    provider, known = model.partition("/")[0], provider_of(model)
    place = known.cloud.place(variables) if known.cloud else Place(known.url)
    url = base_url or _moved_url(known, variables) or place.url
    if not url:
        raise BadInput(f"Set {known.url_variable} in the environment, or in a .env file here.")
    if known.cloud:
        url = _API_PATH.sub("", url, count=1) + known.url_path.format_map(place._asdict())
    # The request paths of Anthropic and Ollama are complete, so the address must not end in /v1.
    elif known.wire in ("messages", "ollama native"):
        url = url.removesuffix("/v1")
    own = base_url is None or url == known.url
    names = (key_variable,) if key_variable else known.key_variables if own else ()
    # Windows has every variable's name in capitals.
    name = next((form for name in names for form in (name, name.upper()) if form in variables), "")
    key, name = (variables[name], name) if name else (spare_key, "the model file's key")
    signs_in = bool(known.cloud) and own and not (key or key_variable)
    if names and not (key or signs_in):
        raise BadInput(
            f"No key for {provider}: set {names[0]} in the environment, or in a .env file here."
        )
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"{name} holds a character that no key has. Copy the key again.")
    echoed = known.cloud.echoed_variables if known.cloud else ()
    secrets = tuple(variables[each] for each in echoed if each in variables)
    return Address(url, own, key, name, (), secrets, place.region, place.project, signs_in)


def with_headers(
    address: Address, headers: Mapping[str, str], variables: Mapping[str, str]
) -> Address:
    """Returns `address` with the user's headers, each `${NAME}` replaced by that variable."""
    used = {
        name: variables.get(name) for text in headers.values() for name in VARIABLE.findall(text)
    }
    for name, value in used.items():
        if value is None:
            raise BadInput(f"A header needs {name}: set it in the environment, or in a .env file.")
        if not (value.isascii() and value.isprintable()):
            raise BadInput(f"{name} holds a character that no header can. Copy it again.")
    filled = {
        name.lower(): VARIABLE.sub(lambda v: variables[v[1]], t) for name, t in headers.items()
    }
    return replace(
        address,
        headers=tuple(filled.items()),
        secrets=(*address.secrets, *(variables[name] for name in used)),
    )


def usual_host(model: str) -> str | None:
    """Returns the host of the model's provider, as set by a variable such as OLLAMA_HOST.

    Without the variable, this is the default host. Returns None if the provider has no such
    variable.
    """
    known = provider_of(model)
    if not known.url_variable:
        return None
    return urlsplit(_moved_url(known, environment()) or known.url).netloc or None


def _moved_url(known: Provider, variables: dict[str, str]) -> str | None:
    """Returns the address in the provider's variable, such as OLLAMA_HOST, if that is set."""
    url = variables.get(known.url_variable)
    if url is None:
        return None
    try:
        if known.default_port and "://" not in url:
            port = "" if urlsplit(f"//{url}").port is not None else f":{known.default_port}"
            url = f"http://{url}{port}"
        return api_root(url)
    except ValueError as error:
        raise BadInput(f"Bad {known.url_variable}: {error}.") from None
