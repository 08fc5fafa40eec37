"""Azure, Bedrock and Vertex, through the SDKs' own clients.

Every test gives made-up credentials and a loopback address, so that no library looks elsewhere.
"""

import json
import sys
import time
from pathlib import Path

import pytest

from support.fake_provider import Broken, completion, fails, in_stream, says

from kibitz.core.errors import BadInput
from kibitz.providers.hosts import locate

SHORT = {"coup": {"seats": 2, "max_turns": 3}}
KEY = "secret-0123456789abcdef"
BEDROCK_CLAUDE = "bedrock/us.anthropic.claude-sonnet-5"
VERTEX_PATH = "/v1/projects/study/locations/global"
PLACES = {
    "AWS_REGION": "eu-west-1",
    "GOOGLE_CLOUD_PROJECT": "study",
    "AZURE_OPENAI_ENDPOINT": "https://openai-lab.openai.azure.com/",
}
PATHS = {
    "azure/gpt-5.5": "/openai/v1/responses",
    "azure/claude-sonnet-5": "/anthropic/v1/messages",
    BEDROCK_CLAUDE: "/model/us.anthropic.claude-sonnet-5/invoke-with-response-stream",
    "bedrock/openai.gpt-oss-120b-1:0": "/openai/v1/chat/completions",
    "vertex/claude-sonnet-5": (
        f"{VERTEX_PATH}/publishers/anthropic/models/claude-sonnet-5:streamRawPredict"
    ),
    "vertex/gemini-2.5-pro": f"{VERTEX_PATH}/endpoints/openapi/chat/completions",
}


@pytest.fixture(scope="module")
def private_key():
    rsa = pytest.importorskip("cryptography.hazmat.primitives.asymmetric.rsa")
    from cryptography.hazmat.primitives import serialization as s

    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    return key.private_bytes(s.Encoding.PEM, s.PrivateFormat.PKCS8, s.NoEncryption()).decode()


@pytest.fixture(autouse=True)
def clouds(cli, fake, monkeypatch, private_key):
    """Credentials for all three clouds, each of which has been moved to the fake."""
    for library in ("boto3", "google.auth"):
        pytest.importorskip(library)
    identity = pytest.importorskip("azure.identity")
    from azure.core.credentials import AccessToken

    class SignedInToAzure:
        """Entra ID is only served over HTTPS, so the credential itself is replaced."""

        def get_token(self, scope, **_):
            return AccessToken(f"entra for {scope}", int(time.time()) + 3600)

    monkeypatch.setattr(identity, "DefaultAzureCredential", SignedInToAzure)
    root = fake.url.removesuffix("/v1")
    account = {"type": "service_account", "client_email": "a@study.test", "project_id": "study"}
    account |= {"private_key": private_key, "token_uri": f"{root}/token"}
    Path("account.json").write_text(json.dumps(account), encoding="utf-8")
    addresses = (
        "AZURE_OPENAI_ENDPOINT",
        "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
        "GOOGLE_VERTEX_BASE_URL",
    )
    variables = PLACES | dict.fromkeys(addresses, root)
    variables |= dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"), "absent")
    variables |= {"AWS_EC2_METADATA_DISABLED": "true", "AWS_ACCESS_KEY_ID": "AKIDFAKE"}
    variables |= {"AWS_SECRET_ACCESS_KEY": KEY, "AWS_SESSION_TOKEN": f"session-{KEY}"}
    variables["GOOGLE_APPLICATION_CREDENTIALS"] = str(Path("account.json").resolve())
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize("name", PATHS)
def test_a_cloud_signs_in_plays_and_is_priced(cli, fake, name):
    fake.respond, fake.piece = lambda seen: completion(seen, thought="A plan."), 5
    cli.play({"m": name}, options=SHORT, budget=20)
    assert {seen.path for seen in fake.seen} == {PATHS[name]}
    expected = {
        "azure": "Bearer entra for https://",
        "bedrock": "AWS4-HMAC-SHA256 Credential=AKIDFAKE/",
        "vertex": "Bearer token-",
    }
    assert fake.seen[-1].headers["authorization"].startswith(expected[name.partition("/")[0]])
    report = cli.report()
    assert report["cost_usd"] > 0 and report["usage"][0]["faults"] == 0
    assert "A plan." in cli("show", "run", "coup-1").out


@pytest.mark.parametrize("name", [BEDROCK_CLAUDE, "bedrock/openai.gpt-oss-120b-1:0"])
def test_every_header_that_aws_signed_arrives(cli, fake, monkeypatch, name):
    for variable in ("AWS_ACCESS_KEY_ID", "AWS_SESSION_TOKEN"):
        monkeypatch.delenv(variable)
    Path(".env").write_text("AWS_ACCESS_KEY_ID=FROMFILE\n", encoding="utf-8")
    cli.play({"m": name}, options=SHORT)
    signature = fake.seen[0].headers["authorization"]
    assert "FROMFILE/" in signature and "/eu-west-1/bedrock/aws4_request" in signature
    signed = signature.partition("SignedHeaders=")[2].partition(",")[0].split(";")
    assert set(signed) <= fake.seen[0].headers.keys()


@pytest.mark.parametrize(
    ("name", "variable", "header", "value"),
    [
        ("azure/gpt-5.5", "AZURE_OPENAI_API_KEY", "api-key", KEY),
        ("azure/claude-sonnet-5", "AZURE_OPENAI_API_KEY", "x-api-key", KEY),
        (BEDROCK_CLAUDE, "AWS_BEARER_TOKEN_BEDROCK", "authorization", f"Bearer {KEY}"),
        ("bedrock/qwen", "AWS_BEARER_TOKEN_BEDROCK", "authorization", f"Bearer {KEY}"),
    ],
)
def test_a_key_comes_before_credentials(cli, fake, monkeypatch, name, variable, header, value):
    monkeypatch.setenv(variable, KEY)
    cli.play({"m": name}, options=SHORT)
    headers = fake.seen[0].headers
    assert {name: text for name, text in headers.items() if KEY in text} == {header: value}


@pytest.mark.parametrize("name", PATHS)
def test_a_players_own_address_gets_no_cloud_credentials(cli, fake, model, monkeypatch, name):
    for variable in ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN", "AWS_BEARER_TOKEN_BEDROCK"):
        monkeypatch.setenv(variable, KEY)
    cli.play({"m": model(name)}, options=SHORT)
    assert not any("authorization" in s.headers or KEY in str(s.headers) for s in fake.seen)
    assert fake.seen and fake.tokens == 0


@pytest.mark.parametrize("name", ["vertex/claude-sonnet-5", "vertex/gemini-2.5-pro"])
def test_googles_token_is_renewed_when_it_runs_out(cli, fake, name):
    fake.token_seconds = 1
    cli.play({"m": name}, options=SHORT)
    assert len({seen.headers["authorization"] for seen in fake.seen}) == fake.count > 1


@pytest.mark.parametrize("name", [name for name in PATHS if not name.startswith("azure")])
def test_a_failure_to_sign_in_is_explained_and_free(cli, fake, monkeypatch, name):
    fake.token_seconds = None
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.setenv("AWS_PROFILE", "absent")
    said = cli.play({"m": name}, options=SHORT, budget=20, code=3).err
    assert "signing in failed" in said and ("gcloud" in said or "AWS_PROFILE" in said)
    assert (fake.count, cli.report()["unsettled_usd"]) == (0, 0)


@pytest.mark.parametrize(
    ("name", "library"),
    [
        ("azure/gpt-5.5", "azure.identity"),
        (BEDROCK_CLAUDE, "boto3"),
        ("vertex/gemini-2.5-pro", "google.auth.transport.requests"),
    ],
)
def test_a_missing_library_names_its_extra(cli, fake, monkeypatch, name, library):
    monkeypatch.setitem(sys.modules, library, None)
    said = cli.play({"m": name}, options=SHORT, code=2).err
    assert f"pip install 'kibitz[{name.partition('/')[0]}]'" in said and not fake.seen


@pytest.mark.parametrize(
    ("failure", "in_doubt"),
    [
        (in_stream(429, "Too many tokens", type="throttlingException"), False),
        (in_stream(503, type="serviceUnavailableException"), False),
        (in_stream(424, type="modelStreamErrorException", after_output=True), True),
        (Broken(), True),
        (Broken(then=b"not a frame of the binary stream"), True),
    ],
)
def test_faults_in_bedrocks_binary_stream(cli, fake, failure, in_doubt):
    fake.script.append(failure)
    cli.play({"m": {"model": BEDROCK_CLAUDE, "patience": 1}}, options=SHORT, budget=20)
    report = cli.report()
    assert (report["usage"][0]["faults"], report["unsettled_usd"] > 0) == (1, in_doubt)


def test_bedrock_marks_its_cache_in_blocks_and_works_unstreamed(cli, fake):
    cli.play({"m": {"model": BEDROCK_CLAUDE, "extra_body": {"stream": False}}}, options=SHORT)
    seen = fake.seen[-1]
    assert seen.path.endswith("/invoke") and "cache_control" not in seen.body
    assert "cache_control" in seen.body["messages"][-1]["content"][0]


def test_a_session_token_that_aws_quotes_is_not_shown(cli, fake):
    fake.respond = fails(403, f"Bad signature for x-amz-security-token:session-{KEY}")
    assert KEY not in cli.play({"m": BEDROCK_CLAUDE}, options=SHORT, code=3).err


@pytest.mark.parametrize(("region", "dollars"), [("global", 1), ("us-east5", 1.1)])
def test_claude_costs_a_tenth_more_in_one_of_vertexs_regions(
    cli, fake, monkeypatch, region, dollars
):
    monkeypatch.setenv("GOOGLE_CLOUD_LOCATION", region)
    fake.script.append(says("Answer: income", usage={"output_tokens": 1000}))
    player = {"model": "vertex/claude-x", "price": {"input": 0, "output": 1000}}
    cli.play({"m": player}, options={"coup": {"seats": 2, "max_turns": 1}})
    assert cli.report()["cost_usd"] == pytest.approx(dollars)


@pytest.mark.parametrize(
    ("name", "more", "url"),
    [
        ("azure/gpt", {}, "https://openai-lab.openai.azure.com/openai/v1"),
        (
            "azure/claude",
            {"AZURE_OPENAI_ENDPOINT": "https://a.b/openai/v1/"},
            "https://a.b/anthropic",
        ),
        ("bedrock/claude", {}, "https://bedrock-runtime.eu-west-1.amazonaws.com"),
        ("vertex/claude", {}, "https://aiplatform.googleapis.com/v1"),
        (
            "vertex/claude",
            {"CLOUD_ML_REGION": "us-east5"},
            "https://us-east5-aiplatform.googleapis.com/v1",
        ),
    ],
)
def test_a_clouds_address(name, more, url):
    assert locate(name, None, None, PLACES | more).url == url


@pytest.mark.parametrize(
    ("name", "variables", "problem"),
    [
        ("azure/x", {}, "Set AZURE_OPENAI_ENDPOINT"),
        ("bedrock/x", {}, "Set AWS_REGION"),
        ("vertex/x", {}, "Set GOOGLE_CLOUD_PROJECT"),
        ("bedrock/x", {"AWS_REGION": "elsewhere.test/"}, "AWS_REGION should hold only"),
    ],
)
def test_a_missing_or_bad_place_is_named(name, variables, problem):
    with pytest.raises(BadInput, match=problem):
        locate(name, None, None, variables)
