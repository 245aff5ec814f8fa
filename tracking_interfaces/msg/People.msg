# Everyone in one colour image.
std_msgs/Header header  # the image's
Box[] boxes             # of those who can be selected
Person[] people         # every track, also of those who are briefly hidden
string odometry_frame   # of their positions and velocities
