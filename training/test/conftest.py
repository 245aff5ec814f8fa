import importlib.util

# Skipping the module from within would skip the whole package, where launch_testing is installed.
collect_ignore = [] if importlib.util.find_spec("torch") else ["test_training.py"]
