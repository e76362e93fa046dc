import pytest

from hmtop.errors import HmtopError
from hmtop.sources.jmx.remote import MAX_CREDENTIALS, remote_from


@pytest.mark.parametrize(
    ("text", "host"),
    [
        (" node17:9010 ", "node17"),
        ("[::1]:9010", "::1"),
        ("service:jmx:rmi:///jndi/rmi://node17.example:9010/jmxrmi", "node17.example"),
    ],
)
def test_addresses(text, host):
    remote = remote_from(text, None)
    assert (remote.host, remote.port) == (host, 9010)


@pytest.mark.parametrize("text", ["node17", "node17:0", "node17:70000", "me:hunter2@node17:9010", ""])
def test_a_bad_address_is_not_echoed(text):
    with pytest.raises(HmtopError, match="not HOST:PORT") as raised:
        remote_from(text, None)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "text",
    [
        "me pa:ss=word",
        "\ufeff# monitoring\r\n\r\n  me\tpa:ss=word  \r\n",
        "me:pa:ss=word\n",
        "Password = pa:ss=word\nUSER = me\n",
        "HMTOP_JMX_USER=me\nHMTOP_JMX_PASSWORD=pa:ss=word\n",
    ],
)
def test_a_login_as_people_write_it(tmp_path, text):
    (tmp_path / "login").write_text(text)
    remote = remote_from("node17:9010", tmp_path / "login")
    assert remote.login == ("me", "pa:ss=word")
    assert "word" not in repr(remote)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hunter2", "no user and password"),
        ("me hunter2\nyou hunter2\n", "2 lines"),
        pytest.param("me hunter2" + " " * MAX_CREDENTIALS, "limit", id="huge"),
    ],
)
def test_a_bad_login_file_is_named_and_not_quoted(tmp_path, text, cause):
    (tmp_path / "login").write_text(text)
    with pytest.raises(HmtopError, match=f"login: .*{cause}") as raised:
        remote_from("node17:9010", tmp_path / "login")
    assert "hunter2" not in raised.value.cause


def test_half_a_login_in_the_environment_is_refused(monkeypatch):
    monkeypatch.setenv("HMTOP_JMX_USER", "me")
    with pytest.raises(HmtopError, match="HMTOP_JMX_PASSWORD: not set"):
        remote_from("node17:9010", None)
