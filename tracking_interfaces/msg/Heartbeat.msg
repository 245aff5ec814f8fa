# Sent once a second by each managed node, from the thread that does its work.
string node
uint64 instance   # random, and new each time that the node's process starts
uint32 process    # its id on the node's own machine
bool configuring  # it is loading its models, so the next heartbeat may take minutes
