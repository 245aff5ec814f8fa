"""The simulated clock."""

FRAME_PERIOD = 0.1  # s
STEP = 0.01  # s of physics
STEPS_PER_FRAME = round(FRAME_PERIOD / STEP)
EPOCH = 100.0  # s on the nodes' clock at the start, because a zero stamp means none
