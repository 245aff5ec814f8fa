"""Everyone in view: detections, legs, and the tracks that they continue."""
