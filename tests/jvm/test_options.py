import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hmtop.jvm.flags import numbers
from hmtop.jvm.options import with_heap, with_size, words_of
from hmtop.text import MIB

OTHERS = [
    *("-server", "-verbose:gc", "-XX:+UseG1GC", "-XX:+HeapDumpOnOutOfMemoryError", "-Dfile.encoding=UTF-8"),
    *("-Xlog:gc*:file=/tmp/gc-%p.log", '-XX:OnOutOfMemoryError="kill -9 %p"', "-Dname='a b'", "-Xss2m"),
    *("-javaagent:/opt/agent.jar", "-Djava.net.preferIPv4Stack=true", "-Xloggc:/tmp/@taskid@.gc", "${extra}"),
    "-Djava.security.auth.login.config=jaas.conf",
]
SIZES = ["-Xmx1g", "-Xmx200m", "-XX:MaxHeapSize=3g", "-Xms3700m", "-Xms64m", "-Xmn900m", "-Xms1.5g"]


@settings(max_examples=200, derandomize=True)
@given(st.lists(st.sampled_from(OTHERS + SIZES), max_size=8), st.integers(64, 9000))
def test_a_new_heap_keeps_every_other_flag_and_can_start(flags, mb):
    words = words_of(with_heap("  ".join(flags), mb * MIB))
    assert [word for word in words if word in OTHERS] == [flag for flag in flags if flag in OTHERS]
    sizes = numbers(words)
    assert sizes["MaxHeapSize"] == mb * MIB == max(sizes[name] for name in sizes if "Size" in name)


@pytest.mark.parametrize(
    "flag",
    [
        "-Djavax.net.ssl.trustStorePassword=hunter2",
        "-Dfs.s3a.access.key=hunter2",
        "-Durl=jdbc:mysql://me:hunter2@db/x",
        "-Durl=jdbc:oracle:thin:me/hunter2@db",
        "-javaagent:agent.jar=token=hunter2",
        "-Dservice=hunter2hunter2hunter2hunter2",
        '-Dpass="hunter2 and more"',
    ],
)
def test_a_secret_keeps_its_place_but_not_its_value(flag):
    for options in (with_heap(flag, 512 * MIB), with_size(flag, "MaxDirectMemorySize", MIB)):
        assert "hunter2" not in options
        assert f"{flag.partition('=')[0]}=" in options and "[redacted]" in options
