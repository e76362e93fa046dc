"""A plugin that gives the tests' children the usual signals, even under nohup or in a background job."""

import signal

_OFTEN_IGNORED = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)


def pytest_configure():
    # A child inherits SIG_IGN but not a handler, so this process alone goes on ignoring them.
    for number in _OFTEN_IGNORED:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
