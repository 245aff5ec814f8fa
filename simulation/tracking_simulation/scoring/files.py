"""The names of the files in a run's folder."""

VIDEO, PLOT, TRACE, REPORT = "video.mp4", "paths.png", "trace.csv", "report.json"
GENERATED, BAG = "scenario.yaml", "recording"
