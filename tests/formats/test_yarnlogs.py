import pytest

from hmtop.formats.yarnlogs import Section, YarnLogSplitter

CONTAINER = "container_e07_1500000000000_0003_01_000002"
UPLOADED = "Fri Jul 14 04:40:00 +0200 2017"


@pytest.mark.parametrize(
    ("node", "heading", "modified"),
    [
        ("dn_1.lan_45454", "=====\nLogType: syslog\nLogLength: 6\nLog Contents:", None),
        (
            "dn_1.lan_8041",
            f"=====\nLogType:syslog\nLog Upload Time:{UPLOADED}\nLogLength:6\nLog Contents:",
            1.5e9,
        ),
        (
            "dn_1.lan:8041",
            f"LogAggregationType: LOCAL\n=====\nLogType:syslog\nLogLastModifiedTime:{UPLOADED}\nLogContents:",
            1.5e9,
        ),
        ("dn_1.lan_45454_1634646632767", "LogType:syslog", None),
    ],
)
def test_headings_of_each_release(node, heading, modified):
    splitter = YarnLogSplitter()
    lines = f"Container: {CONTAINER} on {node}\n{heading}\nhello\n=====".splitlines()
    assert [line for line in lines if splitter.feed(line)] == ["hello", "====="]
    assert splitter.section == Section(CONTAINER, "dn_1.lan", "syslog", modified)


def test_an_ordinary_log_is_all_content():
    splitter = YarnLogSplitter()
    assert all(map(splitter.feed, ["LogType:x", "Container: a box on wheels", ""])) and not splitter.section
