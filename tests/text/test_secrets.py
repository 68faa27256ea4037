import pytest

from hotstate.text.secrets import find_secret, mask
from support import TOKEN, snapshot

SECRETS = [
    TOKEN,
    "AKIA" + "Q7" * 8,
    "sk-" + "proj-" + "aB3_" * 10,
    "sk-" + "aB3d" * 12,
    "sk_" + "live_" + "aB3d" * 6,
    "xoxb" + "-1234567890-abcdefghij",
    "AIza" + "a" * 35,
    "glpat" + "-" + "a1" * 10,
    "eyJ" + "a" * 12 + ".eyJ" + "b" * 12 + "." + "c" * 12,
    "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIB\n-----END RSA PRIVATE KEY-----",
    "postgres://app:" + "hunter2@db/app",
    "postgres://app:" + "%40abc@db/app",
    "smtp://me@x.example:" + "hunter2@host/",
    "ghs_" + "123456_eyJ" + "a" * 20 + ".b-c_" * 6,
    *(
        prefix + "-" + "aB3d" * 6
        for prefix in ("glrt", "gldt", "glptt", "gloas", "glcbt", "glagent")
    ),
    *(prefix + "aB3d" * 11 for prefix in ("AQ.", "GOCSPX-", "ya29.", "xoxc-1", "xapp-1-", "ABSK")),
    *(prefix + "aB3d" * 10 for prefix in ("bedrock-api-key-", "sk_prod_", "api_org_")),
    "aws_secret_access_key = " + "aB3/" * 10,
    "ABIA" + "Q7" * 8,
    "https://hooks.slack.com/" + "workflows/T01/A02/12345/" + "aB3d" * 6,
    "https://hooks.slack.com/" + "triggers/T01/12345/" + "aB3d" * 8,
]
VALUE = "Zq7xLm29" + "vKp4Tt8w"
NAMED = [
    "export DB_PASSWORD={}",
    "PGPASSWORD={} psql",
    "SESSION_SECRET='{}'",
    "STRIPE_API_KEY = {}",
    "Authorization: Bearer {}",
    "-H 'authorization: Basic {}=='",
    "X-Api-Key: {}",
    '"clientSecret": "{}"',
    "**Password:** `{}`",
    "mysql --password {}",
    "Server=db;Password={};",
    "https://example.com/feed?access_token={}&page=2",
    "The staging password is {}.",
    "パスワードは{}です",
    "API Key: {}",
    'DB_PASSWORD     = "{}"',
    "Authorization: Token {}",
    "Server=db;Pwd={};Database=shop",
    "ENCRYPTION_KEY={}",
    "'password' => '{}',",
    'apiKey := "{}"',
    "| staging | DB_PASSWORD  | `{}` |",
    "| token | access_token: {} |",
    "cat token | access_token={} ./run",
    "DBのパスワードは「{}」です",
    "パスワード：\u3000{}",
    "パスワード＝{}",
    "パスワードは、{} です",
    "APIキー: {}",
    "パスワード「{}」でログイン",
]


@pytest.mark.parametrize("form", NAMED)
def test_a_named_value_is_refused_and_only_the_value_is_masked(project, form):
    text = form.format(VALUE)
    assert VALUE not in project.refuse("remember", "fact", "--", text)
    assert mask(text) == form.replace("{}==", "{}").format("[secret]")
    assert not find_secret(mask(text))


@pytest.mark.parametrize("secret", [*SECRETS, *(form.format(VALUE) for form in NAMED)])
def test_a_secret_is_found_in_a_large_text_as_in_a_small_one(secret):
    filler = "An ordinary line.\n" * 1000
    assert find_secret(f"{filler}{secret}\n{filler}") == find_secret(secret) != ""
    assert not find_secret(filler)


def test_a_password_that_starts_like_a_region_is_a_secret():
    assert mask("The password is " + "us-dragon7") == "The password is [secret]"


def test_a_variable_with_a_plain_word_or_a_quoted_phrase_is_a_secret():
    assert mask("DB_PASSWORD=" + "correcthorse") == "DB_PASSWORD=[secret]"
    assert mask("DB_PASSWORD=" + '"two words"') == 'DB_PASSWORD="[secret]"'


@pytest.mark.parametrize(
    "value",
    ["k7Qz&Xk29sj", "k7;Xk29sj", "*k29sj!x7", "/k7Qz+Xk/29sj=", "/Xk9#mP2vL8", "db-secret-1"],
)
def test_a_generated_password_is_masked_whole(value):
    assert mask(f"DB_PASSWORD={value} && make") == "DB_PASSWORD=[secret] && make"


@pytest.mark.parametrize("form", ["| SHOP_TOKEN | {} |", "パスワード「{}」でログイン"])
@pytest.mark.parametrize(
    "value",
    ["p@ssw0rd2024", "shop_9f8a7b6c5d4e", "key-3ax7qq2m9jd6", "tanaka-202412", "ab_v1_4f9a21"],
)
def test_a_lowercase_value_beside_its_name_is_masked(form, value):
    assert mask(form.format(value)) == form.format("[secret]")


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_is_refused_without_an_echo(project, secret):
    before = project.memory()
    for command in (
        ["remember", "fact"],
        ["state", "--next"],
        ["remember", "fact", "x", "--source"],
    ):
        output = project.refuse(*command, f"鍵は{secret}です")
        assert "--allow-secret" in output
        assert secret[-8:] not in output
    assert project.memory() == before
    assert not find_secret(mask(secret))


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in 3eb6f2c585f5e1699204e3c3bdf7adc5c28cb376.",
        "Tenant 123e4567-e89b-12d3-a456-426614174000",
        "Branch task-1234567890abcdefghijklmn and sk-learn-compatible-estimators-are-fine",
        "The password is kept in the vault; tokens start with ghp_.",
        "docker://alpine:3.19@sha256:0123abcd and https://example.com:8080?email=a@b.c",
        "task_test_LoginFlowRegression and db://app:%DB_PASSWORD%@host",
        "ssh://git@example.com:22/x and http://localhost:8080/@me",
        "postgres://app:${PASSWORD}@db and postgres://user:password@host",
        "DB_PASSWORD=$DB_PASS API_TOKEN=${TOKEN} SECRET=<yours> APP_KEY=... GH_TOKEN=$(gh auth)",
        "Authorization: Bearer $TOKEN, or Authorization: Bearer YOUR_TOKEN. Bearer tokens expire.",
        "POSTGRES_PASSWORD=postgres API_KEY=your-key-here JWT_SECRET=changeme TOKEN=xxxxxxxx",
        "MAX_TOKENS=4096 PASSWORD_MIN_LENGTH=12 USE_TOKEN=true SSH_PRIVATE_KEY=~/.ssh/id_ed25519",
        "token = sha256sum(body); password=args.password2; API_KEY=process.env.KEY",
        "The token: sha256-signed. The password is base64-encoded. Set DB_PASSWORD= to clear it.",
        "Missing API_KEY => skip the tests. API Key: 1Password. Decision: Token is base64url.",
        "Call /items?api_key=KEY&page[size]=20 or ?token=T&api-version=2024",
        "DB_PASSWORD=op://vault/db/password and GITHUB_TOKEN: required, SORT_KEY=created",
        "API_KEY=/run/secrets/key2 SECRET=/Users/me/k1 TOKEN=/data1/token PRIVATE_KEY=/.keys/a1",
        "| DB_PASSWORD | required | and | password | varchar(255) |\necho $TOKEN | sha256sum",
        "PRIVATE_KEY=/k8s/secrets/jwt.pem DB_PASSWORD=/MyApp2/prod/DbPassword Password: /2fa/reset",
        "| Password | argon2id |\n| login | PASS | python3.12 |\n| Reset password | PROJ-1234 |",
        "Validate with 'password' => 'required|min:8'. | JWT_SECRET | HMAC-SHA256 |",
        "パスワードはargon2idでハッシュ化し、トークンはOAuth2.0で得て、トークンはbase64urlで送る",
        "シークレットはk8s/secrets.yamlで管理し、APIキーはap-northeast-1のSSMに置く",
        "APIキーはap-tokyo-1に、トークンはus-central1に、パスワードはus-gov-west-1に置く",
        "| API_KEY | arn:aws:ssm:us-east-1:123456789012:parameter/key |",
        "パスワード「prod/us-east-1/db01」と、トークン「db-credentials-v12」。APIキーはcn-north-1に",
        "| GITHUB_TOKEN | ci/deploy-v2.yml |\n| API_KEY | s3_client.py |",
        "| DB_PASSWORD | k8s/db-credentials | と、シークレット「prod-db-2024」は削除しない",
        "'password' => env('DB_PASSWORD'), token := newToken2(), cat token | base64url2",
    ],
)
def test_ids_and_prose_pass(text):
    assert not find_secret(text)


def test_the_override_saves_and_shows(project):
    project.save("fact", f"Example: {TOKEN}", "--allow-secret")
    project.run("state", "--next", f"Grep for {TOKEN}", "--allow-secret")
    assert project.note().count(TOKEN) == 2


def test_a_typed_secret_is_withheld_named_and_masked_everywhere(project):
    project.write("fact", f"- Safe.\n- Token {TOKEN}\n")
    project.write("state/current.md", f"## Next action\nUse {TOKEN}\n")
    assert "canonical/facts.md line 2, state/current.md line 2" in project.note()
    for command in (
        "note --explain",
        "list",
        "search token",
        "show token",
        "state",
        "report",
        "doctor",
    ):
        assert TOKEN not in project.call(*command.split())[1]
    project.run("build")
    assert TOKEN.encode() not in snapshot(project.bundle)["runtime/HOT_STATE.md"]


@pytest.mark.parametrize(
    "unit", ["sk-", "eyJ", "://a:", "://", "-----BEGIN PRIVATE KEY!", "SG.", "xoxb-", "TOKEN=$ "]
)
def test_no_pattern_backtracks_on_a_long_run(unit):
    assert find_secret(unit * 300_000) == ""


@pytest.mark.parametrize("bullet", ["", "- "])
def test_a_key_with_a_blank_line_is_withheld_whole(project, bullet):
    key = SECRETS[-2].replace("MIIB", "Proc-Type: 4,ENCRYPTED\n\nMIIB")
    project.write("fact", f"{bullet}{key}\n\n- After.\n")
    assert "MIIB" not in project.note() + project.run("list")
    assert "- After." in project.note()


def test_an_edit_keeps_the_override_that_the_source_needs(project):
    project.save("fact", "One.", "--source", TOKEN, "--allow-secret")
    project.run("edit", "One", "--text", "Two.")
    assert "Two." in project.note()


def test_a_password_that_holds_an_at_sign_is_masked_whole():
    assert mask("db://app:" + "p@ss@db/x") == "db://[secret]@db/x"


@pytest.mark.parametrize("value", ["Tr0ub4dor&3xK9!", "123e4567-e89b-12d3-a456-426614174000"])
def test_a_value_in_a_table_may_have_symbols(value):
    assert mask(f"| API_KEY | {value} |") == "| API_KEY | [secret] |"
