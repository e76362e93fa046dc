from hmtop.diagnosis.rule import Message, Rule


class StackOverflow(Rule):
    """Calls nested deeper than a thread's stack allows.

    Evidence: `StackOverflowError`.
    """

    summary = "Calls nested deeper than a thread's stack allows. The heap is not the trouble."
    advice = "Look for the frames that repeat. If the depth is meant, add -Xss16m to that JVM's options."
    messages = (Message(r"StackOverflowError"),)
