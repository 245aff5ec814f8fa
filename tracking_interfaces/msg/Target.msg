# What the tracker made of one colour image.

uint8 NO_TARGET=0  # nothing is selected
uint8 TRACKING=1   # the target is in `box`, or at `position`
uint8 OCCLUDED=2   # something has come in front of it
uint8 SEARCHING=3  # it is not in view, and is being looked for
uint8 LOST=4       # it has been missing for a long time

std_msgs/Header header          # the image's
uint8 status
uint32 selection                # goes up by one whenever a target is selected or cleared
Box box                         # empty unless TRACKING, and while only a laser sees them
float32 score                   # confidence that the target is in the box [0..1]
uint32 image_width              # [px]

bool has_position               # false unless TRACKING with depth and odometry; the rest needs it
float32 range                   # from the base's centre to the target's centre [m]
float32 bearing                 # from the robot's heading, left positive [rad]
geometry_msgs/Point position    # on the floor, in the odometry frame [m]
geometry_msgs/Vector3 velocity  # in the odometry frame [m/s]
