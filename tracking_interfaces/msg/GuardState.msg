# Sent when it changes, and once a second.
bool armed     # only while armed does the guard pass on velocity
string reason  # why it is disarmed or holding the robot back; empty otherwise
