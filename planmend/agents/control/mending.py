"""Decides which recent ticks, and which parts, a repair of the model rests on."""

from planmend.agents.control.evidence import Channels, Tick
from planmend.agents.control.replaying import Log, Replay, Stretch
from planmend.agents.control.reviewing import Hindsight, Review
from planmend.agents.control.tracking import Tracker
from planmend.detectors.continuous import Alarm, ParameterRepair
from planmend.mechanics import slots as s
from planmend.mechanics.anatomy import Anatomy

_EPISODES = 3
"""A repair is refined over this many episodes, the one of the alarm included."""
_LONGEST = 400
"""Ticks of one episode."""
_GROWTH = 2.0
_FRESH_TICKS = 3


class Mender:
    """Each repair starts from the prior, so a novelty that ends leaves no trace."""

    _log: Log

    def __init__(self, prior: Anatomy, channels: Channels) -> None:
        self._prior, self._channels = prior, channels
        self.model = prior.task
        self.repair: ParameterRepair | None = None
        self.doubts: dict[int, float] = {}
        self._stretches: list[Stretch] = []
        self._suspects: set[str] = set()
        self._fitted_on = 0
        self._replay: Replay | None = None
        self._review = Review(prior, channels, _EPISODES, _LONGEST)
        self.is_refining = False

    def begin(self, readings: s.Floats, world: s.Floats) -> None:
        self._log = Log(readings, [], [self._plain(world)])
        self._review.add(self._log)
        self.is_refining &= len(self._stretches) < _EPISODES
        if self.is_refining:
            self._stretches.append(Stretch(self._log, 0))

    def record(self, tick: Tick, world: s.Floats) -> None:
        self._log.ticks.append(tick)
        self._log.beliefs.append(self._plain(world))

    def _plain(self, world: s.Floats) -> s.Floats:
        """Return a belief with the repair taken out of it."""
        plain, machine = world.copy(), self._prior.task.machine
        for name in (
            self.repair.changes if self.repair and self.model is not self._prior.task else ()
        ):
            slot = machine.slots[name]
            drift = world[slot] - self.model.machine.initial[slot]
            plain[slot] = machine.initial[slot] + drift * (slot in self._prior.written)
        return plain

    @property
    def is_due(self) -> bool:
        """Whether there is enough new data for a better fit."""
        return self.is_refining and _ticks(self._stretches) >= _GROWTH * self._fitted_on + 2

    def review(self, model: Anatomy, threshold: float) -> Hindsight | None:
        """After an episode, look for what raised no alarm. A find is what `refit` then rests on."""
        found = None if self.is_refining else self._review.find(model, threshold)
        if found:
            self._stretches, self.is_refining = found.stretches, True
            self._suspects |= found.suspects
        return found

    def refit(self, alarm: Alarm | None) -> None:
        log = self._log
        if alarm:
            self._suspects |= self._parts_behind(alarm.channel)
        now = len(log.ticks)
        choices = [self._stretches] if self.is_refining else []
        firsts = [self._stretches[-1].first if self.is_refining else 0]
        if alarm:
            firsts += [now - alarm.delay, now - _FRESH_TICKS]
        # The rules may have changed within the data, so fall back on less and less of it.
        for first in sorted({max(first, firsts[0], now - _LONGEST) for first in firsts}):
            if [Stretch(log, first)] not in choices:
                choices.append([Stretch(log, first)])
        attempts = []
        for stretches in choices:
            replay = Replay(self._prior, self._channels, stretches, self._suspects)
            attempts.append((replay.fit(), replay, stretches))
            if attempts[-1][0].is_explained:
                break
        else:
            attempts.sort(key=lambda attempt: -attempt[0].error_after)
        repair, self._replay, self._stretches = attempts[-1]
        self._fitted_on, self.is_refining = _ticks(self._stretches), True
        self._adopt(repair)

    def _adopt(self, repair: ParameterRepair) -> None:
        self.repair, task = repair, self._prior.task
        is_better = repair.is_explained or repair.error_after < repair.error_before / 2
        estimates = repair.estimates if is_better else ()
        variables = task.machine.variables
        keys = {f"{e.name}.start" if e.name in variables else e.name: e.value for e in estimates}
        self.model = task.changed(keys)
        self.doubts = {}
        for estimate in estimates:
            deviation = (estimate.high - estimate.low) / 2
            most = (abs(estimate.value) if estimate.before else abs(estimate.value) * 3) / 5
            if deviation := min(deviation, most):
                self.doubts[task.machine.slots[estimate.name]] = deviation

    def catch_up(self, tracker: Tracker) -> None:
        """Bring a tracker with the mended model to the present."""
        assert self.repair is not None and self._replay is not None
        stretch = self._stretches[-1]
        tracker.start(stretch.log.first_readings)
        tracker.is_loose = not self.repair.is_explained
        if stretch.first:
            tracker.resume(*self._replay.last_start(self.repair, self.model))
        for tick in stretch.ticks:
            tracker.follow(tick)

    def _parts_behind(self, channel: str) -> set[str]:
        """Return what could have put a channel off, with all that shares a goal with it."""
        prior, index = self._prior, self._channels.names.index(channel)
        machine, sensors = prior.task.machine, len(self._channels.chains)
        if index < sensors:
            parts = prior.causes([channel])
        elif index == sensors:
            parts = prior.causes(prior.parts_at(machine.tables.motors.tolist()))
        else:
            visit = self._channels.timed[index - sensors - 1]
            parts = prior.causes(prior.parts_at(slot for c in visit.conditions for slot in c))
        for visit in self._channels.timed:
            own = prior.parts_at(slot for condition in visit.conditions for slot in condition)
            if own & parts:
                parts = parts | prior.causes(own)
        return parts


def _ticks(stretches: list[Stretch]) -> int:
    return sum(len(stretch.ticks) for stretch in stretches)
