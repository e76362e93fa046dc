"""The real daemons, with web services that want a ticket from a real KDC. Needs the `kerberos` extra."""

import shutil
import subprocess
from contextlib import closing, contextmanager

import pytest

from hmtop.demo.cluster import running_cluster
from hmtop.errors import HmtopError
from hmtop.system.yarn.client import Client
from tests.jvms import wait_for
from tests.prometheus import free_port
from tests.servers import fetch_job

_NO_EXTRA = (
    "the kerberos extra is missing: apt install libkrb5-dev, then `make clean test EXTRAS=dev,kerberos`"
)

pytestmark = pytest.mark.hadoop

REALM = "HMTOP.TEST"
FILTER = "org.apache.hadoop.security.AuthenticationFilterInitializer"
CONF = """\
[libdefaults]
default_realm = {realm}
dns_lookup_kdc = false
dns_canonicalize_hostname = false
qualify_shortname = ""
rdns = false
[realms]
{realm} = {{
    kdc = 127.0.0.1:{port}
    kdc_listen = 127.0.0.1:{port}
    kdc_tcp_listen = 127.0.0.1:{port}
    database_name = {folder}/principals
    key_stash_file = {folder}/stash
}}
"""


@contextmanager
def realm(folder, patch):
    """Starts a KDC and gets a ticket. Yields the settings that make Hadoop's web services ask for it."""
    conf, keytab = folder / "krb5.conf", folder / "keytab"
    conf.write_text(CONF.format(realm=REALM, port=free_port(), folder=folder))
    for name in ("KRB5_CONFIG", "KRB5_KDC_PROFILE"):
        patch.setenv(name, str(conf))
    patch.setenv("KRB5CCNAME", f"FILE:{folder}/ticket")
    patch.setenv("JAVA_TOOL_OPTIONS", f"-Djava.security.krb5.conf={conf}")
    subprocess.run(["kdb5_util", "create", "-s", "-P", "test"], check=True)
    for principal in ("HTTP/localhost", "viewer"):
        for query in (f"addprinc -randkey {principal}", f"ktadd -k {keytab} {principal}"):
            subprocess.run(["kadmin.local", "-q", query], check=True)
    with subprocess.Popen(["krb5kdc", "-n"]) as kdc:
        try:
            wait_for(lambda: subprocess.run(["kinit", "-kt", keytab, "viewer"]).returncode == 0)
            yield {
                "hadoop.http.filter.initializers": FILTER,
                "hadoop.http.authentication.type": "kerberos",
                "hadoop.http.authentication.kerberos.principal": f"HTTP/localhost@{REALM}",
                "hadoop.http.authentication.kerberos.keytab": str(keytab),
            }
        finally:
            kdc.terminate()


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    pytest.importorskip("httpx_gssapi", reason=_NO_EXTRA)
    if not shutil.which("krb5kdc"):
        pytest.skip("MIT Kerberos is not installed: apt install krb5-kdc krb5-admin-server krb5-user")
    with (
        pytest.MonkeyPatch.context() as patch,
        realm(tmp_path_factory.mktemp("realm"), patch) as site,
        running_cluster(site=site) as cluster,
    ):
        yield cluster


def cluster_info(cluster, kerberos):
    with closing(Client(kerberos=kerberos, timeout=120)) as client:
        return client.get(cluster.resource_manager, "/ws/v1/cluster/info")["clusterInfo"]


def test_a_ticket_opens_the_resource_manager_and_the_history_server(secured):
    assert cluster_info(secured, kerberos=True)["state"] == "STARTED"
    with pytest.raises(HmtopError, match="has no history"):
        fetch_job("job_1_0001", {"history_server": secured.history_server, "kerberos": True})


def test_without_the_flag_it_is_named(secured):
    with pytest.raises(HmtopError, match="add --kerberos"):
        cluster_info(secured, kerberos=False)


def test_without_a_ticket_kinit_is_named(secured, monkeypatch, tmp_path):
    monkeypatch.setenv("KRB5CCNAME", f"FILE:{tmp_path}/none")
    with pytest.raises(HmtopError, match="Get a ticket with kinit"):
        cluster_info(secured, kerberos=True)
