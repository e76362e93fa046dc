import itertools
import shutil
import ssl
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from hmtop.errors import HmtopError, UnreachableError
from hmtop.system.yarn.client import Client, NotFoundError
from tests.servers import moved


def get(url, **options):
    with closing(Client(**options)) as client:
        return client.get(url, "/page")


def test_the_user_is_named_as_hadoops_own_tools_do(servers, monkeypatch):
    monkeypatch.setenv("HADOOP_USER_NAME", "ana")
    server = servers.start({"/page": {"a": 1}})
    assert (get(server.url), server.requests) == ({"a": 1}, ["/page?user.name=ana"])


def test_a_standby_is_followed_to_the_active_resource_manager(servers):
    active = servers.start({"/page": {"a": 1}}).url + "/page"
    for reply in (moved(active, 307), (200, {"Refresh": f"3; url={active}"}, b"This is standby RM.")):
        assert get(servers.start({"/page": reply}).url) == {"a": 1}


def test_a_redirect_to_a_page_for_people_is_not_followed(servers):
    server = servers.start({"/page": moved("/jobhistory/job/x")})
    with pytest.raises(NotFoundError) as missing:
        get(server.url)
    assert (missing.value.moved_to, len(server.requests)) == (f"{server.url}/jobhistory/job/x", 1)


def test_a_secure_proxys_warning_page_is_acknowledged(servers):
    def proxy(request):
        if "proxyapproved=true" in request.path and "checked_app" in request.headers.get("Cookie", ""):
            return {"a": 1}
        return 200, {"Set-Cookie": "checked_app=false"}, b'<html><a href="/page?proxyapproved=true">here</a>'

    assert get(servers.start({"/page": proxy}).url) == {"a": 1}


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (moved("/page"), "in a circle"),
        ((200, {}, b"<html>hunter2"), "not answer in JSON"),
        ((200, {}, b"[" * 100_000), "not answer in JSON"),
        ((401, {"WWW-Authenticate": "Negotiate"}, b""), "add --kerberos"),
        ((403, {}, b"hunter2"), "refuses access"),
        ((500, {}, b"hunter2"), "HTTP 500"),
        ((200, {"Content-Length": "99"}, b"{"), "cannot be reached"),
        ((200, {}, itertools.repeat(b" " * 2**20)), "larger than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_are_explained_without_quoting_the_reply(servers, reply, message):
    with pytest.raises(HmtopError, match=message) as fault:
        get(servers.start({"/page": reply}).url)
    assert "hunter2" not in str(fault.value)


def test_an_empty_reply_is_an_empty_object(servers):
    assert get(servers.start({"/page": (200, {}, b"")}).url) == {}


def test_a_dead_a_silent_and_a_trickling_service_are_unreachable(servers, dead_url):
    ended = threading.Event()
    silent = servers.start({"/page": lambda _: ended.wait()})
    trickling = servers.start({"/page": (200, {}, iter(lambda: ended.wait(0.01) or b" ", True))})
    servers.callback(ended.set)
    for url, message in ((silent.url, "no answer"), (trickling.url, "no answer")):
        with pytest.raises(UnreachableError, match=message):
            get(url, timeout=0.1)
    with pytest.raises(UnreachableError, match="cannot be reached"):
        get(dead_url)


def test_https_needs_the_given_ca_and_is_never_left_for_http(servers, tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed: apt install openssl")
    key, certificate = tmp_path / "key.pem", tmp_path / "ca.pem"
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(["openssl", *request.split(), *names], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    secure, plain = servers.start({"/page": {"a": 1}}, tls), servers.start({"/page": {}})

    assert get(secure.url, ca_cert=certificate) == {"a": 1}
    with pytest.raises(HmtopError, match="--ca-cert"):
        get(secure.url)
    with pytest.raises(HmtopError, match="not a certificate"):
        get(secure.url, ca_cert=key)
    secure.pages["/page"] = moved(plain.url + "/page")
    with pytest.raises(NotFoundError):
        get(secure.url, ca_cert=certificate)
    assert plain.requests == []


def test_kerberos_without_its_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "httpx_gssapi", None)
    with pytest.raises(HmtopError, match=r"hmtop\[kerberos\]"):
        Client(kerberos=True)
