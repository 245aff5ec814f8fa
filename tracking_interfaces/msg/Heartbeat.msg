# Sent once a second by each managed node, from the thread that does its work.
string node
uint64 instance   # random, and new each time that the node's process starts
uint32 process    # its id on the node's own machine
float32 grace     # silence to allow on top of the time-out; infinite while it loads its models [s]
