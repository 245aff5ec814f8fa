from turtlebot_tracking.commands.track import main

main()
