import yaml

from ray_operator.console.pages.spec import spec_section


def shown(spec):
    (text,) = next(each for each in spec_section(spec).children if each.tag == "pre").children
    return text


def test_a_secret_is_hidden_wherever_it_stands_and_references_are_not():
    spec = {
        "sparkConf": {
            "spark.db.password": "hunter2-conf",
            "spark.pin.token": "42",
            "spark.note": "is hunter2-conf!",
        },
        "arguments": ["--password", "hunter2-flag", "postgresql://etl:hunter2-url@db/orders"],
        "driver": {
            "env": [{"name": "PRIVATE_KEY", "value": "hunter2-first\nhunter2-second"}],
            "javaOptions": "-Xss4m -Dapi.token=hunter2-java",
        },
        "volumes": [{"name": "keys", "secret": {"secretName": "etl-keys"}}],
    }

    text = shown(spec)

    assert "hunter2" not in text and "42" not in text
    assert all(each in text for each in ("secretName: etl-keys", "-Xss4m", "@db/orders"))


def test_a_spec_without_secrets_is_shown_whole():
    spec = {"image": "spark:4", "arguments": ["1e3", "two\nlines", "<b>é</b>"], "driver": {"cores": 1}}

    assert yaml.safe_load(shown(spec)) == spec
