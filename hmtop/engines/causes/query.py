from hmtop.diagnosis.rule import Message, Rule


class Query(Rule):
    """Hive refused the query before anything ran out.

    Evidence: `FAILED: SemanticException`.
    """

    summary, advice = "Hive refused the query.", "The message says what to change in it."
    messages = (Message(r"FAILED: (?:Semantic|Parse)Exception|too many dynamic partitions"),)
    cues = "FAILED: Semantic"
