# The track of one person.
uint32 id                       # from 1; a target who is recognised again gets their old id back
bool is_target
Box box                         # where they are expected in the image; empty for legs in a laser
float32 score                   # the detector's confidence when it last saw them [0..1]
float32 unseen                  # since they were last detected [s]
float32 target_probability      # that this is the target, who may not be recognised yet [0..1]

bool has_position               # false without depth and odometry; the rest needs it
geometry_msgs/Point position    # on the floor, in the odometry frame [m]
geometry_msgs/Vector3 velocity  # in the odometry frame [m/s]
float32[16] covariance          # of x, y, vx and vy, row by row [m, m/s]
