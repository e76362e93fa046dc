from hmtop.events.stages import Stage
from hmtop.monitor.store.work import JobWork


def test_a_moment_is_looked_up_again_only_after_news_of_it():
    job = JobWork()
    job.take(Stage(10, "app", 0))
    job.take(Stage(11, "app", 1))
    first = job.at(15, "1", False)
    job.take(Stage(20, "app", 2))
    assert job.at(15, "1", False) is first and [stage.number for stage in first.stages] == [0, 1]
    job.take(Stage(10, "app", 0, end=16, failed_on=("1",)))
    assert [stage.number for stage in job.at(15, "1", False).stages] == [0]
    assert [stage.number for stage in job.at(25, "1", False).stages] == [1, 2]
