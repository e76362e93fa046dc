from hmtop.diagnosis.rule import EXIT, Message, Rule


class Crash(Rule):
    """Native code touched memory that was not its own.

    Evidence: `SIGSEGV`, or exit code 139.
    """

    summary, advice = "Native code crashed.", "The JVM's hs_err_pid file names the library."
    messages, cues = (Message(rf"SIGSEGV|SIGBUS|Segmentation fault|{EXIT}139\b"),), "SIGSEGV (0xb) at"
