from hmtop.diagnosis.rule import EXIT, Message, Rule


class NodeLost(Rule):
    """The node, worker or pod left the cluster.

    Evidence: `worker lost`, or exit code -100.
    """

    summary = "Its node, worker or pod was taken away."
    advice = (
        "See that node's log. The usual reasons are a reclaimed machine and a local disk that is 90% full."
    )
    _WORDS = (
        rf"released on a \W?lost\W? node|on unusable node|{EXIT}-100\b|Lost task tracker|NODE_FAILED"
        r"|Container expired since it was unused|because the node was (?:lost|decommissioned)|worker lost"
        r"|Executor decommission|was deleted by a user or the framework|spot instance (?:preemption|terminat)"
    )
    messages, cues = (Message(_WORDS),), "on a *lost* node"
