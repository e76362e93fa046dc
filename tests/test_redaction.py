import re

import pytest

from hmtop.redaction import REDACTED, honour, redact
from tests.inputs.forms import FIXTURES, event_log, run

SECRETS = [
    *(f"-D{name}=CANARY" for name in ("db.password", "pw", "db.pass", "api_token", "fs.s3a.access.key")),
    *(f"-D{name}=CANARY" for name in ("javax.net.ssl.trustStorePassword", "apiKey", "newrelic.license_key")),
    "-Dfs.azure.account.key.acme.dfs.core.windows.net=CANARY==",
    "-Dpassword=a&CANARY;CANARY",
    '-Dpass="CANARY and CANARY"',
    "'-Dpass=CANARY and CANARY'",
    "-Dservice=CANARY7CANARY7CANARY7CANARY7",
    "-javaagent:a.jar=license=CANARY",
    "AWS_SECRET_ACCESS_KEY=CANARY AWS_ACCESS_KEY_ID=CANARY PGPASSWORD=CANARY",
    "spark.hadoop.fs.s3a.secret.key   CANARY",
    "sqoop import --username etl --password CANARY --table t",
    "keytool -storepass CANARY",
    "beeline -u jdbc:hive2://h:10000 -n me -p CANARY",
    "mysql -h db -u me -pCANARY",
    "curl -u me:CANARY https://h/",
    "jdbc:mysql://db/x?user=u&password=CANARY&ssl=true",
    "jdbc:sqlserver://db:1433;user=u;password={CANARY;CANARY};encrypt=true",
    "jdbc:oracle:thin:me/CANARY@//db:1521/x",
    "-Dconn=me/CANARY@db",
    "postgres://u:CANARY@db/x",
    "s3a://CANARY:CANARY/CANARY+@bucket/x",
    "https://u:CANARY@CANARY@h/",
    "https://CANARY@sentry/1",
    "https://a.blob.core.windows.net/c?sv=2020&sig=CANARY%3D",
    "https://b.s3.amazonaws.com/k?X-Amz-Credential=CANARY&X-Amz-Signature=CANARY",
    "-H 'Authorization: Bearer CANARY' -H 'X-Api-Key: CANARY' -H \"X-Auth-Token: CANARY\"",
    "Authorization: Basic CANARY==",
    "Authorization: AWS4-HMAC-SHA256 Credential=CANARY, Signature=CANARY",
    "headers={Authorization=[Bearer CANARY]}",
    "Cookie: a=CANARY; b=CANARY",
    '{"user": "u", "password": "CANARY \\" CANARY"}',
    '{\\"secret\\":\\"CANARY\\"}',
    "{'token': 'CANARY'}",
    "password: CANARY",
    "Map(user -> u, password -> CANARY) (spark.db.password,CANARY) -Ddbpass=CANARY",
    'sasl.jaas.config=a.PlainLoginModule required username="u" password="CANARY";',
    "<name>a.password</name> <value>CANARY CANARY</value>",
    "CREATE USER u IDENTIFIED BY 'CANARY'",
]
HARMLESS = [
    "-Dhive.auth=KERBEROS -Dnum.keys=5 -Dcompass=north -Dtoken.cache=/tmp/x",
    "-Xmx64m -Djavax.security.auth.useSubjectCredsOnly=false -Dzookeeper.sasl.client=false",
    "-Dhadoop.security.authentication=kerberos -Djavax.net.ssl.keyStoreType=JKS -Dkey.serializer=a.B",
    "-Dsun.net.http.allowRestrictedHeaders=true -Djdk.http.auth.tunneling.disabledSchemes= -Dx=1",
    "-Djava.security.auth.login.config=jaas.conf -Djavax.net.ssl.keyStore=/etc/a.jks -Dkeytab=a.keytab",
    "-Dprincipal=hive/node1@EXAMPLE.COM -Xloggc:/tmp/@taskid@.gc -Xlog:gc*:file=logs/gc-@taskid@.log",
    "-Dcom.sun.management.jmxremote.password.file=/etc/jmx -Dtoken.renewal.interval=60 -Dsort.key=id",
    "-Dfs.s3a.aws.credentials.provider=a.B -Dhadoop.security.authorization=true -Dbypass=proxy -Dauthor=me",
    '-XX:OnOutOfMemoryError="kill -9 %p" -XX:+UseG1GC -XX:MaxMetaspaceSize=256m -Dtokenizer=a.B',
    "-Dgit.commit=0a1b2c3d4e5f60718293a4b5c6d7e8f901234567 -Dpassword=${env.PASSWORD}",
    "abfss://logs@acme.dfs.core.windows.net/x hdfs://nn:8020/a@b spark://CoarseGrainedScheduler@node1:4040",
    "org.apache.hadoop.security.token.SecretManager$InvalidTokenException: token is expired",
    "java.lang.OutOfMemoryError: Java heap space at a.TokenCache.get(TokenCache.java:12) for key: 7",
    "Container [pid=2814,containerID=container_1700000000000_0042_01_000007] is running beyond",
]


@pytest.mark.parametrize("text", SECRETS)
def test_a_secret_is_hidden_and_its_neighbours_are_not(text):
    hidden = redact(f"-Xmx1g {text}\n-Dzone=UTC")
    assert "CANARY" not in hidden
    assert hidden.startswith("-Xmx1g ") and hidden.endswith("\n-Dzone=UTC") and REDACTED in hidden
    assert redact(hidden) == hidden


@pytest.mark.parametrize("text", HARMLESS)
def test_what_is_no_secret_stays_as_it_was(text):
    assert redact(text) == text


def test_the_rest_of_an_address_is_kept():
    assert redact("jdbc:mysql://db/x?password=a&ssl=1") == f"jdbc:mysql://db/x?password={REDACTED}&ssl=1"


@pytest.mark.parametrize("regex", ["(?i)secret|TENANT", r"(?i)\Qtenant\E|\btenant", "(tenant+)+"])
def test_a_jobs_own_regex_hides_more(regex):
    options = "-Dacme.tenant=CANARY -Dzone=UTC"
    assert redact(options) == options
    honour(regex)
    assert redact(options) == f"-Dacme.tenant={REDACTED} -Dzone=UTC"


@pytest.mark.parametrize(
    "command", [["explain"], ["explain", "--json"], ["advise"], ["advise", "--flags"], ["check"]]
)
@pytest.mark.parametrize("name", ["secret-kill.txt", "secret-sqoop.txt"])
def test_no_command_prints_a_pasted_secret(command, name):
    result = run(*command, FIXTURES / name)
    assert result.exit_code < 2 and result.output and "CANARY" not in result.output


def test_a_secret_in_a_jobs_name_reaches_no_output(tmp_path):
    named = re.sub(
        rb'"App Name":"[^"]*"', b'"App Name":"load jdbc:mysql://db/x?password=CANARY"', event_log()
    )
    (log := tmp_path / "log").write_bytes(named)
    outputs = [run("check", log, "--csv", "--html", tmp_path / "page.html").output, run("advise", log).output]
    run("import", log, "-o", tmp_path / "trace.jsonl")
    outputs += [(tmp_path / name).read_text() for name in ("page.html", "trace.jsonl")]
    assert all(REDACTED in output and "CANARY" not in output for output in outputs)


def test_the_regex_is_taken_from_the_settings_or_the_text():
    text = (FIXTURES / "secret-sqoop.txt").read_text().replace("--password", "--tenant")
    assert "CANARY" in run("explain", stdin=text).output
    assert "CANARY" not in run("explain", "--conf", "spark.redaction.regex=tenant", stdin=text).output
    text = "--conf 'spark.redaction.regex=(?i)realm'\n" + text.replace("tenant", "realm")
    assert "CANARY" not in run("explain", stdin=text).output
