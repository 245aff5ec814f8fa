from tracking_util.startup import quiet_interrupt

quiet_interrupt()

from turtlebot_tracking.commands.track import main  # noqa: E402

main()
