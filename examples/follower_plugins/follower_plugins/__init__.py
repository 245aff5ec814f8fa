"""An example of plug-ins, in a package of its own. Copy it to start yours."""
