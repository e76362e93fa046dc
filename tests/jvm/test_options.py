from hypothesis import given, settings
from hypothesis import strategies as st

from hmtop.jvm.flags import numbers
from hmtop.jvm.options import with_heap, words_of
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
