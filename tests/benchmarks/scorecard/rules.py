"""The two rules that are scored, as what each says of a task."""

from hmtop.text import size


class Hmtop:
    @staticmethod
    def verdict(view):
        return view.verdict

    @staticmethod
    def flag(task):
        """When it was first flagged and why, or None."""
        alerts = task.final.alerts if task.final else ()
        return (alerts[0].t, f"{alerts[0].code}: {alerts[0].message}") if alerts else None


class Naive:
    """Heap used above the resident line, with the same tolerance."""

    @staticmethod
    def verdict(view):
        if view.line is None or view.old_used is None:
            return "unknown"
        return "over" if (view.new_used or 0) + view.old_used > view.line else "ok"

    @classmethod
    def flag(cls, task):
        over = (moment for moment in task.moments if cls.verdict(moment.view) == "over")
        return next(((moment.t, f"used over {size(moment.view.line)}") for moment in over), None)
