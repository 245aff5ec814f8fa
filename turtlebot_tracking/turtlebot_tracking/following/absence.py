"""What the robot makes of the time since the target vanished."""

from collections.abc import Sequence

import numpy as np

from tracking_util.pose import Pose
from turtlebot_tracking.costmap.grid import Grid
from turtlebot_tracking.following.belief import Belief
from turtlebot_tracking.following.bystanders import STANDING
from turtlebot_tracking.following.candidates import Candidates
from turtlebot_tracking.following.controller import Person
from turtlebot_tracking.following.search import Search


class Absence:
    """The search starts anew from a probable sighting, and goes back if that proves false."""

    def __init__(self, belief: Belief) -> None:
        self.search = self._first = Search(belief)
        self.candidates = Candidates()

    def update(self, people: Sequence[Person], yaw: float, elapsed: float) -> None:
        earlier = self.candidates.lead
        self.candidates.update(people, elapsed)
        if (lead := self.candidates.lead) is None:
            self.search = self._first
        elif lead is not earlier:
            velocity = lead.velocity * (np.hypot(*lead.velocity) > STANDING)
            half_view = self._first.belief.half_view
            self.search = Search(Belief(lead.place, velocity, lead.velocity, half_view))
        for search in {self.search, self._first}:
            search.belief.watch(yaw, elapsed)

    def conclude_look(self, building: Grid, pose: Pose, people: Sequence[Person]) -> None:
        others = [person.place for person in people if person.is_seen]
        for search in {self.search, self._first}:
            search.belief.conclude_look(building, pose, others)
