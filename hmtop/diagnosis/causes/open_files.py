from hmtop.diagnosis.rule import Message, Rule


class OpenFiles(Rule):
    """The process has more files and sockets open than the system allows.

    Evidence: `Too many open files`.
    """

    summary, advice = (
        "It ran out of file descriptors.",
        "Close what is opened, or raise `ulimit -n` on the nodes.",
    )
    messages = (Message(r"Too many open files"),)
