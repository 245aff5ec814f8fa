"""Follows on a perfect robot, with a costmap and people that the test gives."""

import math

import numpy as np
from floors import floor

from tracking_util.pose import Pose
from tracking_util.settings import build
from turtlebot_tracking.following.controller import Person
from turtlebot_tracking.following.follower import Follower, FollowerSettings, Request, Sighting
from turtlebot_tracking.following.goal import limit_reached

CART = {"base.footprint": "[[0.28, 0.22], [-0.28, 0.22], [-0.28, -0.22], [0.28, -0.22]]"}
REVERSES = {"base.blind_reverse": True}


def follow(path, seconds, space=None, seen_until=math.inf, others=(), goal=(), **values):
    """Close the loop on a perfect robot. Returns the follower, its poses and how it ended."""
    settings, space = build(FollowerSettings, values), space or floor()
    follower, poses = Follower(settings, settings.new_controller(), 0, Request(*goal)), [Pose()]

    def motion(walk, now):
        return np.array(walk(now), float), 10 * np.subtract(walk(now + 0.1), walk(now))

    for now in np.arange(0, seconds, 0.1):
        pose, (place, velocity) = poses[-1], motion(path, now)
        if now < seen_until:
            across = 0.5 - 0.82 * math.tan(pose.polar(place)[1])
            follower.sighting = Sighting(now, place, velocity, across)
        follower.people = [Person(n, *motion(walk, now)) for n, walk in enumerate(others)]
        follower.step(now, pose, space)
        linear, angular = follower.velocity
        poses.append(Pose(*pose.to_world(np.array([linear / 10, 0])), pose.yaw + angular / 10))
        if ending := limit_reached(follower, now):
            return follower, poses, ending[0]
    return follower, poses, None


def least_gap(poses, walk):
    return min(math.dist(pose[:2], walk(n / 10)) for n, pose in enumerate(poses)) - 0.25 - 0.178
