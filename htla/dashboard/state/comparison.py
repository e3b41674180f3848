"""The setting that the main page compares with: the pinned one, or else the one before."""

from dataclasses import dataclass

from htla.dashboard.state.view import RunSetting, View

DWELL_SECONDS = 1.2  # A setting that was left sooner is one that a slider only passed through.


@dataclass
class SettingHistory:
    """A visitor's setting on one corpus, and their last one."""

    data: str
    current: RunSetting
    since: float
    previous: RunSetting | None = None

    def compared_with(self, view: View, now: float) -> RunSetting | None:
        """Note the view's setting, and give the one to compare it with."""
        setting = view.setting()
        if view.data != self.data:
            self.data, self.current, self.since, self.previous = view.data, setting, now, None
        elif setting != self.current:
            dwelt = now - self.since >= DWELL_SECONDS
            if dwelt or self.previous in (None, setting):
                self.previous = self.current
            self.current, self.since = setting, now
        other = view.pin_a or self.previous
        return other if other and setting.changes_from(other, view.data) else None
