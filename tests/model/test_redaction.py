"""What counts as a secret, and that no text or spec makes hiding it dear."""

import random
import time

import pytest

from ray_operator.model.logs.aho_corasick import AhoCorasick
from ray_operator.model.logs.redaction import Redactor, secrets_in

LONGEST_LOG = 256 * 1024


def redacted(text, spec):
    return Redactor(secrets_in(spec)).hide(text)


@pytest.mark.parametrize(
    "line",
    [
        "password: *",
        "db.passwd = *",
        "run --password * --verbose",
        "run --db-password=* --verbose",
        "fs.gs.encryption.key=*",
        "https://maps/api?key=*",
        "SSH_KEY: *",
        "DB_PASS=*",
        "basic.auth.user.info=*",
        "PGPASSWORD=* psql",
        "dbPass: *",
        "Server=db;UID=me;PWD=*",
        "sqoop -password * -verbose",
        "java -Ddb.password=* -Xss4m",
        "java -Dpass=* -Xss4m",
        "jdbc:postgresql://db/sales?user=me&password=*&ssl=true",
        "jdbc:oracle:thin:me/*@db:1521/sales",
        "fs.azure.account.key.table.dfs.core.windows.net=*",
        "fs.azure.sas.logs.lake.blob.core.windows.net=*",
        "ssl.keyStorePassword=*",
        "args: [--password, * ]",
        "Authorization: token *",
        "Map(accessKeyId -> * )",
        "Map(token->* )",
        "https://*@git/repository",
        "Authorization: bearer *",
        "x" * 100 + ".password." + "y" * 100 + "=*",
    ],
)
def test_a_labelled_value_is_hidden_and_nothing_else(line):
    assert redacted(line.replace("*", "s3c"), {}) == line.replace("*", "[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "BadCredentialsException: password: s3cret",
        "run --password 'a s3cret'",
        'token=a,password="b s3cret"',
        "postgresql://me:p@s3cret@db/sales",
        "s3a://AKIA:a/s3cret@bucket/file",
        "jdbc:sqlserver://db:1433;user=me@corp;password={a; s3cret};encrypt=true",
        'PlainLoginModule required username="me" password="a \\" s3cret";',
        '{"jaas": "required password=\\"a s3cret\\";"}',
        "[('spark.db.password', 's3cret')]",
        "['--password', 's3cret']",
        '{"pass": "s3cret"}',
        "Unable to log in: password: nos3cret",
        "MIIE" + "s3cret" * 10 + "\ns3cret==\n-----END PRIVATE KEY-----",
        "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\ns3cret",
    ],
)
def test_no_part_of_a_value_is_left(text):
    assert "s3cret" not in redacted(text, {})


@pytest.mark.parametrize(
    "line",
    [
        "KeyError: 'customer'",
        "duplicate key: 17 in reduceByKey, stage 3",
        "abfss://sales@lake.dfs.core.windows.net/2024",
        "the token has expired",
        "no node tolerates dedicated",
        "NoAuthWithAWSException: No AWS Credentials provided by SimpleAWSCredentialsProvider",
        "org.apache.hadoop.fs.s3a.CredentialInitializationException: No credentials in the configuration",
        "SecretManager$InvalidToken: No such token",
        "Cannot load credentials: No such file",
        "InvalidSignatureException: Signature expired",
        "spark.security.credentials.hive.enabled=false",
        "(spark.authenticate.secret,false)",
        "fs.s3a.aws.credentials.provider=com.amazonaws.auth.DefaultAWSCredentialsProviderChain",
        "fs.azure.sas.token.provider.type.lake.dfs.core.windows.net=org.example.SasProvider",
        "run --token-table sales.tokens --partition-key customer_id --use-token --verbose",
        "key.serializer=kafka.StringSerializer primary_key=order_id tokenizer=whitespace",
        "PWD=/opt/spark/work-dir bypass=always",
        "Invalid token, retrying after the first pass: 3 rows",
        "spark://CoarseGrainedScheduler@job-driver-svc:7078",
        "http://history:18080/users/me@corp",
        "Bearer token expired, so basic authentication follows",
        "sha256:\n" + "0123456789abcdef" * 4,
    ],
)
def test_what_explains_a_failure_stays(line):
    assert redacted(line, {"tolerations": [{"key": "dedicated"}]}) == line


@pytest.mark.parametrize(
    "spec",
    [
        {"arguments": ["--user", "me", "--password", "hunter2"]},
        {"hadoopConf": {"fs.s3a.encryption.key": "hunter2"}},
        {"driver": {"env": [{"name": "KEY", "value": "first line\n  hunter2\n"}]}},
        {"arguments": ["-password", "hunter2"]},
        {"arguments": ["--db-pass=hunter2"]},
        {"driver": {"envVars": {"DB_PASS": "hunter2"}}},
        {"driver": {"javaOptions": "-Xss4m -Ddb.password=hunter2 -Dother=1"}},
        {"driver": {"javaOptions": "-Ddb.password='hunter2'"}},
        {"arguments": ["jdbc:mysql://db/sales?password=hunter2&ssl=true"]},
        {"arguments": ["jdbc:mysql://db/sales?password=hunt%65r2"]},
        {"arguments": ["jdbc:sqlserver://db;password=hunter2;encrypt=true"]},
        {"arguments": ["Server=db;PWD={hunter2};UID=me"]},
        {"arguments": ["jdbc:oracle:thin:me/hunter2@db:1521/sales"]},
        {"arguments": ["mongodb://me:hunt%65r2@db/sales"]},
        {"arguments": ['{"user": "me", "password": "hunter2"}']},
        {"sparkConf": {"kafka.sasl.jaas.config": 'Login required username="me" password="hunter2";'}},
        {"driver": {"sidecars": [{"command": ["sh", "-c", "login -password hunter2 && run"]}]}},
        {"sparkConf": {"spark.sql.catalog.a.credential": "client:hunter2"}},
        {"sparkConf": {"spark.kafka.basic.auth.user.info": "me:hunter2"}},
        {"sparkConf": {"spark.es.net.http.auth": "me:hunter2"}},
        {"sparkConf": {"spark.header": "Authorization: Basic bWU6aHVudGVyMg=="}},
        {"driver": {"env": [{"name": "CREDENTIALS", "value": "you:other\nme@corp:hunt%65r2\n"}]}},
        {"driver": {"javaOptions": "-Dcatalog.credential=client:hunter2 -Xss4m"}},
        {"arguments": ["--conf", "spark.sql.catalog.a.credential=client:hunter2"]},
        {"arguments": ['{"credential": "client:hunter2"}']},
        {"arguments": ["--user", "me:hunter2"]},
        {"driver": {"sidecars": [{"command": ["sh", "-c", "curl -u 'me:hunter2' registry"]}]}},
        {"sparkConf": {"a.token": "hunt", "b.token": "nter2", "c.token": "redacted"}},
    ],
)
def test_the_specs_secrets_are_hidden_wherever_they_stand(spec):
    assert redacted("me with hunter2!", spec) == "me with [redacted]!"


def test_only_the_secret_half_of_a_pair_is_hidden_by_itself():
    spec = {
        "sparkConf": {"a.credential": "client:pass:w0rd"},
        "arguments": ["--user", "1000:1000", "-u", "jdbc:hive2://warehouse", "--auth", "kerberos"],
    }
    line = "client 1000 at hive2://warehouse by kerberos with "

    assert redacted(line + "pass:w0rd", spec) == line + "[redacted]"


@pytest.mark.parametrize(
    ("word", "line"),
    [
        ("spark", "org.apache.spark.SparkException: Job aborted"),
        ("spark", 'File "/opt/spark/python/lib/pyspark.zip/pyspark/sql/readwriter.py", line 3'),
        ("spark", "NoClassDefFoundError: org/apache/spark/Logging"),
        ("spark", "local:///opt/spark/job.py file:/opt/spark/jars -Dspark.master spark-submit spark_catalog"),
        ("Spark", "SparkException"),
        ("SPARK", "SPARK_HOME is not set"),
        ("postgres", "jdbc:postgresql://db/x org.postgresql.util.PSQLException"),
    ],
)
def test_a_plain_word_stays_in_a_longer_name(word, line):
    assert redacted(f"{line} for {word}.", {"DB_PASS": word}) == f"{line} for [redacted]."


@pytest.mark.parametrize(
    "line",
    [
        *("*", "with *.", "'*'", "...*...", "__*__", "--*", "me:*", "a=*&b", "密码是*", "12:00:01*"),
        *("me/*", "me/*@db/sales", "https://host/login/*", "https://host:80/login/me/*", "mysql -p*"),
        *("me\\n*", "me\\x00*", "me\\u003d*", "me%3A*", "\x1b[31m*\x1b[0m", "password_*", "db.pwd.*"),
    ],
)
def test_a_plain_word_is_hidden_where_it_is_no_part_of_a_name(line):
    assert redacted(line.replace("*", "tiger"), {"DB_PASS": "tiger"}) == line.replace("*", "[redacted]")


@pytest.mark.parametrize("secret", ["tiger1", "TigerDDDx", "ti-ger", "xkqjwzpf", "correcthorsebattery"])
def test_any_other_secret_is_hidden_in_a_name_too(secret):
    line = "org.*.Job /opt/*/x py*.zip"

    assert redacted(line.replace("*", secret), {"DB_PASS": secret}) == line.replace("*", "[redacted]")


def test_a_plain_word_shelters_no_other_secret():
    spec = conf(["spark", "tiger", "spark-9x"])

    assert redacted("a.spark-9x.b sparktiger", spec) == "a.[redacted].b [redacted]"
    assert redacted("password=org.spark.x", spec) == "password=[redacted]"


def test_a_harmless_value_under_a_telling_name_is_not_hidden_elsewhere():
    provider = "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider"
    spec = {
        "sparkConf": {
            "spark.security.credentials.hive.enabled": "false",
            "spark.use.token": "true",
            "spark.kubernetes.driver.secrets.warehouse": "/mnt/warehouse",
        },
        "hadoopConf": {"fs.s3a.aws.credentials.provider": provider},
        "arguments": [
            "--tokens-table",
            "sales.tokens",
            "--primary-key",
            "order_id",
            "--with-token",
            "--quiet",
        ],
        "volumes": [{"name": "secrets", "secret": {"secretName": "warehouse"}}],
        "driver": {"env": [{"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": "etl", "key": "rows"}}}]},
    }
    line = f"false and true: {provider} found no rows of order_id in sales.tokens at /mnt/warehouse --quiet"

    assert redacted(line, spec) == line


def test_phrases_are_found_as_by_a_search_for_each():
    chance = random.Random(1)

    def word(longest):
        return "".join(chance.choices("ab大", k=chance.randint(1, longest)))

    for _ in range(500):
        text, phrases = word(40), [word(5) for _ in range(6)]
        expected = [
            (end - max(lengths), end)
            for end in range(len(text) + 1)
            if (lengths := [len(each) for each in phrases if text[:end].endswith(each)])
        ]
        assert list(AhoCorasick(phrases).find(text)) == expected, (text, phrases)


def nested(depth):
    return {"value": nested(depth - 1)} if depth else {}


def conf(values):
    return {f"{number}token": value for number, value in enumerate(values)}


UNITS = ("-", "--a", "--token", "token", "token=", "token='", 'token="a', "token ", "://a", "basic ", "a.")
UNITS += (
    "PWD=/a/b,",
    "://a:",
    "://a:b/",
    "pwd={",
    'pwd=\\"',
    "?pwd=&a",
    "token=true,",
    "pwd=org.a",
    "jdbc:oracle:a:b/",
    "Key",
)
COSTLY = {
    **{unit: (unit, dict) for unit in UNITS},
    "unfinished keys": ("-----BEGIN PRIVATE KEY-----", dict),
    "many secrets": ("a", lambda: conf(f"aa{number}a" for number in range(12_000))),
    "secrets within secrets": ("a", lambda: conf("a" * length for length in range(4, 700))),
    "a near miss everywhere": ("a", lambda: conf(["aaaa", "a" * 100_000 + "b"])),
    "secrets within the mark": ("token=a ", lambda: conf(["[red", "reda", "acte", "ted]", "dact"])),
    "secrets inside a value": (
        "a",
        lambda: {"arguments": ["pwd=" * 10_000, "://a:" * 10_000, "pwd='" * 8000]},
    ),
    "words in one name": ("spark.", lambda: conf(["spark"])),
    "words in many names": ("a/pyspark ", lambda: conf(["spark"])),
    "pairs": ("a", lambda: {"arguments": ["-u '" * 8000, "basic " * 8000], "token": "a:" * 10_000}),
    "nested values": ("a", lambda: nested(31)),
}


def cost(unit, spec):
    text = unit * (LONGEST_LOG // len(unit))
    began = time.thread_time()
    assert len(redacted(text, spec)) < 3 * len(text)
    return time.thread_time() - began


@pytest.fixture(scope="module")
def plain_cost():
    return cost("a plain log ", conf(["hunter2"]))


@pytest.mark.parametrize(("unit", "spec"), COSTLY.values(), ids=COSTLY)
def test_g8_no_text_or_spec_is_much_dearer_than_a_plain_log(unit, spec, plain_cost):
    # A ratio of CPU times, which holds on a slow or busy machine too.
    assert cost(unit, spec()) < 15 * plain_cost
