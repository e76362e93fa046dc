from hmtop.feeds.feed import Status
from hmtop.ui.playhead import SPEEDS, Playhead

LIVE = Status("live", "node", first=100, last=200)
RECORDING = Status("replay", "trace", first=100, last=200, following=False)


def test_a_live_feed_pauses_where_it_is_and_resumes_at_the_latest():
    playhead = Playhead()
    playhead.toggle(LIVE, shown=190)
    assert playhead.at == 190
    playhead.toggle(LIVE, shown=190)
    assert playhead.at is None


def test_a_recording_plays_from_its_start_at_its_speed_and_stops_at_its_end():
    now = [0]
    playhead = Playhead(lambda: now[0])
    playhead.toggle(RECORDING, shown=200)
    playhead.change_speed(2)
    now[0] = 3
    playhead.advance(RECORDING)
    assert (playhead.at, playhead.playing) == (115, True)
    now[0] = 60
    playhead.advance(RECORDING)
    assert (playhead.at, playhead.playing) == (None, False)


def test_time_spent_paused_is_not_played():
    now = [0]
    playhead = Playhead(lambda: now[0])
    playhead.seek(150, RECORDING)
    now[0] = 30
    playhead.toggle(RECORDING, shown=150)
    playhead.advance(RECORDING)
    assert playhead.at == 150


def test_playing_waits_for_a_recording_that_is_still_being_read():
    playhead = Playhead()
    playhead.playing = True
    playhead.seek(500, Status("replay", "trace", first=100, last=200, following=False, loading=0.5))
    assert (playhead.at, playhead.playing) == (200, True)


def test_seeking_and_speed_stay_within_bounds():
    playhead = Playhead()
    playhead.seek(-5, LIVE)
    playhead.change_speed(-99)
    assert (playhead.at, playhead.speed) == (100, SPEEDS[0])
