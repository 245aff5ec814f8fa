"""Recording a run as a bag, and replaying it through the real nodes."""
