# The people in one image, cut out.
std_msgs/Header header   # the image's
sensor_msgs/Image alpha  # mono8 at the image's size: 0 is background, 255 is person
Box[] boxes              # one for each person in `alpha`, largest first
