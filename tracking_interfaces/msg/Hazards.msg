# The base's safety sensors. Sent continuously: silence stops the robot.
std_msgs/Header header
bool bumper      # any bumper is pressed
bool cliff       # any cliff sensor sees no floor
bool wheel_drop  # either wheel is off the floor
