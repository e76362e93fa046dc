from hmtop.diagnosis.rule import Message, Rule


class Cancelled(Rule):
    """A person or a scheduler stopped the job.

    Evidence: `Application killed by user`.
    """

    summary, advice = "Someone stopped the job.", "The ResourceManager's log says who."
    _WORDS = (
        r"(?:Application|Job|application_\d+_\d+) (?:was )?killed by user|Kill (?:job|Dag) \S+ received from"
    )
    messages, cues = (Message(rf"{_WORDS}|Job received Kill while in"),), "killed by user."
