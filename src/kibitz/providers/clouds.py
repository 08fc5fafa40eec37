"""Finds the addresses of Azure, Bedrock and Vertex, and builds SDK clients that sign in to them."""

import asyncio
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple

from kibitz.core.errors import BadInput

Variables = Mapping[str, str]


class Place(NamedTuple):
    url: str = ""
    region: str = ""
    project: str = ""


class Login(NamedTuple):
    """Everything that is needed to build an SDK client for a cloud."""

    for_claude: bool
    place: Place
    key: str | None
    """None means that the client signs in with the user's cloud credentials."""
    variables: Variables
    options: dict[str, Any]
    """The arguments that every client takes, apart from its address and key."""


@dataclass(frozen=True)
class Cloud:
    place: Callable[[Variables], Place]
    client: Callable[[Login], Any]
    how_to_sign_in: str
    echoed_variables: tuple[str, ...] = ()
    """The environment variables whose secret values this cloud may quote in its errors."""


def _setting(variables: Variables, *names: str, default: str = "") -> str:
    """Returns a region or project from the first of the variables `names` that is set.

    The value becomes part of a URL, so characters such as a slash are refused.
    """
    name = next((name for name in names if name in variables), names[0])
    value = variables.get(name, default)
    if not value:
        raise BadInput(f"Set {name} in the environment, or in a .env file here.")
    if not re.fullmatch(r"[a-z0-9][a-z0-9.:-]*" if "PROJECT" in name else r"[a-z0-9-]+", value):
        raise BadInput(f"{name} should hold only lower-case letters, digits and hyphens.")
    return value


def _library(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise BadInput(
            f"{extra}/ players need a library that is missing: pip install 'kibitz[{extra}]'"
        ) from None


def _azure_client(login: Login) -> Any:
    sign_in: dict[str, Any] = {"api_key": login.key}
    if login.key is None:
        identity = _library("azure.identity", "azure")
        names = ("AZURE_TENANT_ID", "AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET")
        # Azure's library does not read .env files, so we pass it any credentials from there.
        given = [login.variables[name] for name in names if name in login.variables]
        is_whole = len(given) == len(names)
        user = (
            identity.ClientSecretCredential(*given)
            if is_whole
            else identity.DefaultAzureCredential()
        )
        audience = "ai" if login.for_claude else "cognitiveservices"
        token = identity.get_bearer_token_provider(user, f"https://{audience}.azure.com/.default")
        sign_in = {"azure_ad_token_provider": lambda: asyncio.to_thread(token)}
    options = login.options | sign_in | {"base_url": login.place.url}
    if login.for_claude:
        return import_module("anthropic").AsyncAnthropicFoundry(**options)
    return import_module("openai").AsyncAzureOpenAI(api_version="v1", **options)


def _bedrock_place(variables: Variables) -> Place:
    region = _setting(variables, "AWS_REGION", "AWS_DEFAULT_REGION")
    return Place(f"https://bedrock-runtime.{region}.amazonaws.com", region)


def _bedrock_client(login: Login) -> Any:
    url, region, _ = login.place
    # boto3 is needed to sign requests, and to decode the binary format in which AWS streams Claude.
    if login.key is None or login.for_claude:
        _library("boto3", "bedrock")
    # AWS's library does not read .env files, so we pass it any credentials from there.
    known = login.variables if login.key is None else {}
    names = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
    has_keys = names[0] in known and names[1] in known
    key_id, secret, token = (known.get(name) if has_keys else None for name in names)
    profile = None if has_keys else known.get("AWS_PROFILE")
    if login.for_claude:
        anthropic = import_module("anthropic")
        return anthropic.AsyncAnthropicBedrock(
            base_url=url,
            aws_region=region,
            api_key=login.key,
            aws_access_key=key_id,
            aws_secret_key=secret,
            aws_session_token=token,
            aws_profile=profile,
            # The SDK converts AWS's binary stream to ordinary events only when it has some
            # middleware, so we give it middleware that does nothing.
            middleware=[_pass_on],
            **login.options,
        )
    provider = import_module("openai.providers").bedrock(
        endpoint="runtime",
        base_url=url,
        region=region,
        api_key=login.key,
        access_key_id=key_id,
        secret_access_key=secret,
        session_token=token,
        profile=profile,
    )
    return import_module("openai").AsyncOpenAI(provider=provider, **login.options)


async def _pass_on(request: Any, call_next: Any) -> Any:
    return await call_next(request)


def _vertex_place(variables: Variables) -> Place:
    project = _setting(variables, "GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID")
    region = _setting(variables, "GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION", default="global")
    hosts = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}
    host = hosts.get(region, f"{region}-aiplatform")
    return Place(f"https://{host}.googleapis.com", region, project)


def _vertex_client(login: Login) -> Any:
    (url, region, project), key = login.place, login.key
    if key is None:
        _library("google.auth.transport.requests", "vertex")
        # Google's library does not read .env files, so we copy this variable to the environment.
        if path := login.variables.get("GOOGLE_APPLICATION_CREDENTIALS"):
            os.environ["GOOGLE_APPLICATION_CREDENTIALS"] = path
    if login.for_claude:
        return import_module("anthropic").AsyncAnthropicVertex(
            base_url=url,
            region=region,
            project_id=project,
            access_token=key,
            **login.options,
        )
    provider = import_module("openai.providers").vertex(
        base_url=url, token_provider=(lambda: key) if key else None
    )
    return import_module("openai").AsyncOpenAI(provider=provider, **login.options)


AZURE = Cloud(lambda _: Place(), _azure_client, "Set AZURE_OPENAI_API_KEY, or run `az login`.")
BEDROCK = Cloud(
    _bedrock_place,
    _bedrock_client,
    "Set AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE.",
    ("AWS_SESSION_TOKEN",),
)
VERTEX = Cloud(
    _vertex_place,
    _vertex_client,
    "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS.",
)
