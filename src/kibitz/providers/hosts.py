"""The providers, and which key goes to which address."""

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

COMPATIBLE = "openai-compatible"
VARIABLE = re.compile(r"\$\{(\w+)\}")


@dataclass(frozen=True)
class Provider:
    url: str = ""
    key_variables: tuple[str, ...] = ()
    url_variable: str = ""
    max_in_flight: int = 1000
    tiers: tuple[str, ...] = ()
    """Those that it sells beside the standard one, the cheapest first."""


PROVIDERS = {
    "openrouter": Provider("https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY",)),
    "openai": Provider(
        "https://api.openai.com/v1", ("OPENAI_API_KEY",), "OPENAI_BASE_URL", tiers=("batch", "flex")
    ),
    "anthropic": Provider(
        "https://api.anthropic.com", ("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL", tiers=("batch",)
    ),
    "google": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        tiers=("flex",),
    ),
    "deepseek": Provider("https://api.deepseek.com", ("DEEPSEEK_API_KEY",), max_in_flight=500),
    # Ollama queues what it cannot serve at once, and a queued call would run out its deadline.
    "ollama": Provider("http://127.0.0.1:11434", (), "OLLAMA_HOST", max_in_flight=4),
    COMPATIBLE: Provider(),
}


@dataclass(frozen=True)
class Address:
    url: str
    own: bool
    """Whether this is the provider's own address, rather than a player's `base_url`."""
    key: str = field(default="", repr=False)
    key_variable: str = ""
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)
    """What the headers took from the environment."""

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    def scrubbed(self, text: str, shortest: int = 12) -> str:
        """Without the key, unless it is a dummy such as "none", and without broken characters."""
        for secret in (self.key, *self.secrets):
            text = text.replace(secret, "[key]") if len(secret) >= shortest else text
        return text.encode(errors="replace").decode()


def environment() -> dict[str, str]:
    """The process's variables, over those of `.env.local`, over those of `.env`."""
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
    """A key or address that was skipped would send calls to another account or host.

    Lines about anything else may be another program's.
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
    hosted = (known.url for known in PROVIDERS.values() if known.key_variables)
    return urlsplit(url)[:2] in [urlsplit(own)[:2] for own in hosted]


def is_third_party(url: str) -> bool:
    """Neither this machine nor a provider's own server."""
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return not ip_address(host).is_loopback
    return host != "localhost" and not is_provider(url)


def api_root(url: str) -> str:
    """People paste an address with a slash or the whole endpoint at its end."""
    return checked_url(url).rstrip("/").removesuffix("/chat/completions").removesuffix("/responses")


def locate(
    provider: str,
    base_url: str | None,
    key_variable: str | None,
    variables: dict[str, str],
    spare_key: str = "",
) -> Address:
    """A provider's usual key goes to its own address only. Elsewhere the player must name one."""
    known = PROVIDERS[provider]
    url = base_url or _own_url(provider, variables)
    if provider in ("anthropic", "ollama"):
        url = url.removesuffix("/v1")
    own = base_url is None or url == known.url
    names = (key_variable,) if key_variable else known.key_variables if own else ()
    # Windows has every variable's name in capitals.
    name = next((form for name in names for form in (name, name.upper()) if form in variables), "")
    key, name = (variables[name], name) if name else (spare_key, "the model file's key")
    if names and not key:
        raise BadInput(
            f"No key for {provider}: set {names[0]} in the environment, or in a .env file here."
        )
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"{name} holds a character that no key has. Copy the key again.")
    return Address(url, own, key, name)


def with_headers(
    address: Address, headers: Mapping[str, str], variables: Mapping[str, str]
) -> Address:
    """Each `${NAME}` in a value is taken from the environment."""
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
        address, headers=tuple(filled.items()), secrets=tuple(variables[n] for n in used)
    )


def usual_host(provider: str) -> str | None:
    """Where a variable can move a provider, as to the user's own server: the host it is at now."""
    if not PROVIDERS[provider].url_variable:
        return None
    return urlsplit(_own_url(provider, environment())).netloc


def _own_url(provider: str, variables: dict[str, str]) -> str:
    known = PROVIDERS[provider]
    url = variables.get(known.url_variable)
    if url is None:
        return known.url
    try:
        if provider == "ollama" and "://" not in url:
            url = f"http://{url}" + (":11434" if urlsplit(f"//{url}").port is None else "")
        return api_root(url)
    except ValueError as error:
        raise BadInput(f"Bad {known.url_variable}: {error}.") from None
