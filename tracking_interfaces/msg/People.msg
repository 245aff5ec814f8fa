# Everyone whom the detector found in one colour image.
std_msgs/Header header  # the image's
Box[] boxes
